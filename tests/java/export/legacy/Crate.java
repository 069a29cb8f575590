package legacy;

public record Crate(byte number) {}

package zoo;

public interface Flier {
    int getSpan();
}

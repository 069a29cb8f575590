package zoo;

public class Flamingo extends Bird {
    public Flamingo() { super("Pinky", 150); }

    // The plain getter above no longer tells the whole story.
    @Override public int getLegs() { return super.getLegs() - 1; }
    @Override public String greeting() { return "Behold"; }
}

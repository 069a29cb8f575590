package zoo;

public abstract class Animal implements Named {
    private final String name;
    protected int legs = 4;

    protected Animal(String name) { this.name = name; }

    public String getName() { return name; }
    public int getLegs() { return legs; }
    public abstract String getSound();
    public String describe() { return greeting() + ", " + getSound() + " on " + getLegs(); }
    public String toString() { return "animal " + name; }
}

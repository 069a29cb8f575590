package zoo;

public class Bird extends Animal implements Flier {
    private int span;

    public Bird(String name, int span) {
        super(name);
        this.span = span;
        legs = 2;
    }

    public int getSpan() { return span; }
    public String getSound() { return "tweet"; }
    public String toString() { return "flying " + super.toString(); }
}

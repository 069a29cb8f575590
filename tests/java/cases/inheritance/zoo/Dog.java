package zoo;

public class Dog extends Animal {
    public Dog(String name) { super(name); }

    public String getSound() { return "woof"; }
}

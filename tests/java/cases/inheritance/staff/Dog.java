package staff;

public class Dog implements zoo.Named {
    private String name;
    private zoo.Dog friend;

    public Dog(String name, zoo.Dog friend) { this.name = name; this.friend = friend; }

    public String getName() { return name; }
    public zoo.Dog getFriend() { return friend; }
}

package zoo;

public interface Named {
    String getName();

    default String greeting() { return "I am " + getName(); }
}

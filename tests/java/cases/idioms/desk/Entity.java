package desk;

public abstract class Entity<K> {
    private K id;

    public K getId() { return id; }
    protected void setId(K id) { this.id = id; }
}

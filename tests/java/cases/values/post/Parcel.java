package post;

import java.util.Objects;

public class Parcel {
    public enum Size {
        SMALL("s", 2), LARGE("l", 20);

        private final String code;
        public final int limit;

        Size(String code, int limit) {
            this.code = code;
            this.limit = limit;
        }

        public String getCode() { return code; }
        public boolean takes(double weight) { return weight <= limit; }

        public static Size of(String code) {
            for (Size size : values()) {
                if (size.code.equals(code)) return size;
            }
            return SMALL;
        }

        @Override public String toString() { return name().toLowerCase(); }
    }

    public record Address(String town, int zip) {
        public Address {
            town = town.trim();
        }

        public boolean isNorthern() { return zip() > 80000; }
    }

    /** Has no `equals`, so that each is a fact of its own. */
    public static class Stamp {}

    private final String id;
    private final double weight;
    private final Size size;
    private final Address address;

    public Parcel(String id, double weight, Size size, Address address) {
        this.id = id;
        this.weight = weight;
        this.size = size;
        this.address = address;
    }

    public String getId() { return id; }
    public double getWeight() { return weight; }
    public Size getSize() { return size; }
    public Address getAddress() { return address; }

    @Override
    public boolean equals(Object other) {
        if (this == other) return true;
        if (other == null || getClass() != other.getClass()) return false;
        Parcel that = (Parcel) other;
        return Double.compare(weight, that.weight) == 0 && Objects.equals(getId(), that.getId());
    }

    @Override
    public int hashCode() { return Objects.hash(id, weight); }
}

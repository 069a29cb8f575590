package shop;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.*;

public class Order {
    public static final int LARGE = Limits.BASE * 5;
    public static final String PREFIX = "ORD" + "-" + LARGE;
    public static final Set<String> NORDIC = Set.of("SE", "NO");

    public enum State { OPEN, HELD, SENT }

    public static class Line {
        public String item;
        public int count = 1;
        private final BigDecimal price;

        public Line(String item, String price) {
            this.item = item;
            this.price = new BigDecimal(price);
        }

        public BigDecimal getPrice() { return price; }

        @Override
        public String toString() { return count + " x " + item; }
    }

    private int mNumber;
    private String country = "SE", note;
    private boolean isRush;
    private State state = State.OPEN;
    private LocalDate placed = LocalDate.of(2026, 3, 1);
    private List<Line> lines;
    private final Map<String, Integer> scores = new TreeMap<>();

    public Order() {
        this.lines = new ArrayList<>();
    }

    public Order(int number, String country) {
        this();
        mNumber = number;
        this.country = country;
    }

    /** For orders that have no lines at all. */
    public Order(int number) { this.mNumber = number; }

    public int getNumber() { return mNumber; }
    public String getCountry() { return (this.country); }
    public boolean isRush() { return isRush; }
    public void setRush(boolean rush) { isRush = rush; }
    public State getState() { return state; }
    public void setState(State state) { this.state = state; }
    public LocalDate getPlaced() { return placed; }
    public List<Line> getLines() { return lines; }
    public Map<String, Integer> getScores() { return scores; }

    // These two only look like a getter and a setter.
    public String getNote() { return note == null ? "none" : note; }
    public void setNote(String note) {
        note = note.trim();
        this.note = note.toUpperCase();
    }

    public BigDecimal getTotal() {
        BigDecimal total = BigDecimal.ZERO;
        for (Line line : lines) {
            total = total.add(line.price.multiply(BigDecimal.valueOf(line.count)));
        }
        return total;
    }

    public Order add(Line... more) {
        lines.addAll(Arrays.asList(more));
        return this;
    }

    public boolean has(String item) { return lines.stream().anyMatch(line -> isNamed(line, item)); }
    public boolean has(int count) { return lines.size() == count; }

    private static boolean isNamed(Line line, String item) { return line.item.equals(item); }

    @Override
    public String toString() { return String.format("%s/%d%s", PREFIX, mNumber, lines); }
}

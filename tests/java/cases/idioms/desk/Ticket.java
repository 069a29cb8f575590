package desk;

import java.util.*;
import java.util.function.Predicate;
import java.util.stream.Collectors;

public class Ticket extends Entity<Long> implements Comparable<Ticket> {
    public static class Refusal extends RuntimeException {
        public Refusal(String why) { super(why); }
    }

    private String title;
    private int rank;
    private final List<String> log = new ArrayList<>();

    public Ticket(long id, String title) {
        setId(id);
        this.title = Objects.requireNonNull(title, "title");
    }

    public String getTitle() { return title; }
    public void setTitle(String title) { update("title"); this.title = title; }
    public int getRank() { return rank; }
    public List<String> getLog() { return Collections.unmodifiableList(log); }

    public void setRank(final int rank) {
        if (rank < 0) {
            throw new IllegalArgumentException("negative");
        }
        this.rank = rank;
    }

    private void update(String what) { log.add(what); }

    public long next() {
        Long id = getId();
        return id + 1;
    }

    public String word() {
        switch (rank) {
            case 0: return "new";
            default: return "old";
        }
    }

    public static String shout(String text) { return text.toUpperCase(); }
    public String shouted() { return log.stream().map(Ticket::shout).map(this::tagged).collect(Collectors.joining()); }
    private String tagged(String text) { return '<' + text + '>'; }
    public boolean logs(Predicate<String> test) { return log.stream().anyMatch(test); }

    @Override public int compareTo(Ticket other) { return Integer.compare(rank, other.rank); }
}

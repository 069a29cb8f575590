package depot;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.*;

/** Has the names, types and first values that are hardest to carry over. */
public class Crate extends Stock {
    public enum Grade {
        FIRST_CLASS("A\"1", 1.5), Self("b", -2);

        final String code;
        final double factor;

        Grade(String code, double factor) { this.code = code; this.factor = factor; }
    }

    public static class Option {
        public char mark = '\'';
    }

    public String type = "wood\n\\";
    public long serialURL = 5_000_000_000L;
    public float $share = 0.5f;
    public Integer end;
    public boolean rule = true;
    public Grade grade = Grade.FIRST_CLASS;
    public BigDecimal price = new BigDecimal("1.50");
    public LocalDate packed = LocalDate.of(2026, 3, 1);
    public Crate inside;
    public Option option;
    public legacy.Crate old;
    public int[] sizes;
    public Set<String> tags = new HashSet<>();
    public Map<Grade, List<Short>> counts;
    public com.acme.Blob blob;

    public boolean isEmpty() { return inside == null; }
}

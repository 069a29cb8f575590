package crm;

import lombok.*;
import lombok.experimental.Accessors;
import lombok.experimental.SuperBuilder;

@Getter
@Setter
@SuperBuilder
@NoArgsConstructor
@ToString(callSuper = true)
@EqualsAndHashCode(callSuper = true, of = "tier")
public class Customer extends Party {
    @Builder.Default private Tier tier = Tier.BASIC;
    private int visits;

    public int getVisits() { return Math.max(visits, 1); }

    @Getter
    @RequiredArgsConstructor
    public enum Tier {
        BASIC(0), GOLD(15);

        private final int discount;
    }

    @Value
    @With
    @Builder(toBuilder = true)
    public static class Offer {
        String code;
        int percent;
    }

    @Data(staticConstructor = "of")
    @Accessors(chain = true)
    public static class Note {
        private final String about;
        private String text = "empty";
    }
}

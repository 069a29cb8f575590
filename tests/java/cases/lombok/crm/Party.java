package crm;

import java.util.List;
import lombok.*;
import lombok.experimental.SuperBuilder;

@Data
@SuperBuilder
@NoArgsConstructor
public abstract class Party {
    private String name;
    @Singular("alias") private List<String> aliases;
    @EqualsAndHashCode.Exclude @ToString.Exclude private boolean isActive;
}

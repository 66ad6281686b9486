package dev.waybill;

import java.util.List;

/**
 * Whether the broker answers and every subscription is attached to it.
 *
 * @param problems what is wrong, a sentence for each
 */
public record Health(List<String> problems) {

    /** Copies the list. */
    public Health {
        problems = List.copyOf(problems);
    }

    /** Whether there are no problems. */
    public boolean isUp() {
        return problems.isEmpty();
    }
}

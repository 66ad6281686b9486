package dev.waybill.cli;

import dev.waybill.DeadLetter;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Counts dead letters by their reason. */
final class Reasons {
    /** With more than this, the reasons probably name their messages. */
    private static final int MOST_EXACT = 10;

    private static final Pattern PARTICULAR = Pattern.compile("(?<![\\w-])[\\w-]*\\d[\\w-]*+");

    private final Map<String, Tally> exact = new HashMap<>();
    private final Map<String, Tally> general = new HashMap<>();

    record Tally(String reason, long count, Instant oldest, Instant newest) {
        Tally plus(Tally other) {
            return new Tally(
                    reason.equals(other.reason) ? reason : generalize(reason),
                    count + other.count,
                    Collections.min(List.of(oldest, other.oldest)),
                    Collections.max(List.of(newest, other.newest)));
        }
    }

    void add(DeadLetter letter) {
        Tally one = new Tally(letter.reason(), 1, letter.time(), letter.time());
        if (exact.size() <= MOST_EXACT) {
            exact.merge(one.reason(), one, Tally::plus);
        }
        general.merge(generalize(one.reason()), one, Tally::plus);
    }

    /** The reason with a * for each word that has a digit, which {@code --reason} takes as it is. */
    private static String generalize(String reason) {
        return PARTICULAR.matcher(reason).replaceAll("*");
    }

    /** The commonest first. */
    List<Tally> tallies() {
        return (exact.size() <= MOST_EXACT ? exact : general)
                .values().stream()
                        .sorted(Comparator.comparingLong(Tally::count)
                                .reversed()
                                .thenComparing(Tally::reason))
                        .toList();
    }
}

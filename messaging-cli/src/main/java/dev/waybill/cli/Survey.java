package dev.waybill.cli;

import dev.waybill.DeadLetter;
import dev.waybill.DeadLetters;
import dev.waybill.MessagingNotSupportedException;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import picocli.CommandLine.Option;

/** Looks at a group's dead letters, as far as its broker allows. */
final class Survey {
    /** Enough to judge how large the letters are. */
    private static final int SAMPLE = 20;

    static final int MOST = 100_000;

    @Option(
            names = "--requeue",
            description = "Read every letter by taking it and putting it back, where the broker cannot show them all.")
    boolean requeue;

    /** Shows letters to the reader, at least as many as are wanted if it can, and returns how many it did not. */
    OptionalLong read(DeadLetters letters, int wanted, Consumer<DeadLetter> reader) {
        if (!requeue) {
            return peek(letters, wanted, reader);
        }
        letters.discard(letter -> {
            reader.accept(letter);
            return false;
        });
        return OptionalLong.of(0);
    }

    /** As {@link #read}, changing nothing. It takes as many of the oldest as fit a tenth of the heap. */
    static OptionalLong peek(DeadLetters letters, int wanted, Consumer<DeadLetter> reader) {
        OptionalLong count = letters.count();
        List<DeadLetter> seen;
        try {
            seen = count.equals(OptionalLong.of(0)) ? List.of() : letters.peek(SAMPLE);
        } catch (MessagingNotSupportedException e) {
            throw Failure.of(e)
                    .advising("dlq list and dlq peek can read them with --requeue, which takes each and puts it back.");
        }
        if (seen.size() == SAMPLE && wanted > SAMPLE) {
            long largest = seen.stream().mapToLong(Survey::size).max().orElseThrow();
            seen = letters.peek((int)
                    Math.max(SAMPLE, Math.min(wanted, Runtime.getRuntime().maxMemory() / 10 / largest)));
        }
        seen.forEach(reader);
        return count.isPresent() ? OptionalLong.of(Math.max(0, count.getAsLong() - seen.size())) : count;
    }

    private static long size(DeadLetter letter) {
        return 2_000L + letter.body().length + letter.stackTrace().length();
    }

    /** A sentence about the letters that were not seen, after a space; empty if there are none. */
    static String remainder(OptionalLong unseen) {
        if (unseen.isEmpty()) {
            return " There may be later letters that were not examined.";
        }
        return unseen.getAsLong() == 0
                ? ""
                : " Not examined: " + Screen.count(unseen.getAsLong(), "later letter") + ".";
    }
}

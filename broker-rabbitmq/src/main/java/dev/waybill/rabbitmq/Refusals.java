package dev.waybill.rabbitmq;

import dev.waybill.spi.Deadline;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tries ever more seldom what the server refuses, since each refusal is an error in its log. Thread-safe. */
final class Refusals {
    private static final Duration SHORTEST = Duration.ofSeconds(1);
    private static final Duration LONGEST = Duration.ofMinutes(5);
    private static final int GROWTH = 4;

    private volatile @Nullable Refusal last;

    private record Refusal(TransportException failure, Duration pause, Deadline over) {}

    /** Runs it, unless a right or a resource was lacking a short while ago; then that is thrown again. */
    void attempt(Runnable action) {
        Refusal before = last;
        if (before != null && !before.over().hasPassed()) {
            throw before.failure();
        }
        try {
            action.run();
            last = null;
        } catch (TransportException e) {
            if (isRefusal(e)) {
                Duration pause = before == null
                        ? SHORTEST
                        : Collections.min(List.of(before.pause().multipliedBy(GROWTH), LONGEST));
                last = new Refusal(e, pause, Deadline.after(pause));
            }
            throw e;
        }
    }

    static boolean isRefusal(TransportException failure) {
        return failure.fault() != Fault.UNAVAILABLE;
    }
}

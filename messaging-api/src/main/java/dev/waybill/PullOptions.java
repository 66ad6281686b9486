package dev.waybill;

import java.time.Duration;
import java.util.Optional;

/** How a {@link Pull} reads ahead, settles and ends. */
public sealed interface PullOptions permits PullOptionsValue {
    /** A high-water mark of 100, settling as it goes, and no end. */
    static PullOptions defaults() {
        return new PullOptionsValue(100, false, Optional.empty());
    }

    /** Sets how many messages may be ready for the caller or unsettled in its hands, up to 10,000. */
    default PullOptions highWaterMark(int messages) {
        return new PullOptionsValue(
                Rules.between("highWaterMark", messages, 1, 10_000), settlesExplicitly(), idleTimeout());
    }

    /** The high-water mark. */
    int highWaterMark();

    /**
     * Settles nothing until {@link Pull#settle()} is called. A {@link Deduplication} cannot judge a copy of an
     * unsettled message until then, so that copy holds up its partition.
     */
    default PullOptions settlingExplicitly() {
        return new PullOptionsValue(highWaterMark(), true, idleTimeout());
    }

    /** Whether only {@link Pull#settle()} settles. */
    boolean settlesExplicitly();

    /** Has {@link Pull#hasNext()} say no once it has waited this long, so that a script ends when it has caught up. */
    default PullOptions idleTimeout(Duration timeout) {
        return new PullOptionsValue(
                highWaterMark(), settlesExplicitly(), Optional.of(Rules.positive("idleTimeout", timeout)));
    }

    /** The idle timeout, if one was set. */
    Optional<Duration> idleTimeout();
}

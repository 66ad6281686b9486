package dev.waybill;

import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * How often a failed message is tried again, and after what waits. Only its key waits meanwhile.
 *
 * <p>The wait starts at 1 s and doubles up to 30 s. With jitter, which is the default, each wait is drawn evenly
 * between zero and that figure.
 */
public sealed interface RetryPolicy permits RetryPolicyValue {

    /** 10 attempts. */
    static RetryPolicy defaults() {
        return attempts(10);
    }

    /** That many attempts in all, so 1 means no retry. */
    static RetryPolicy attempts(int attempts) {
        return RetryPolicyValue.of(OptionalInt.of(Rules.between("attempts", attempts, 1, Integer.MAX_VALUE)));
    }

    /**
     * Never gives up, not even on a permanent failure, for consumers that must never skip a message. The key is held
     * until the message succeeds.
     */
    static RetryPolicy forever() {
        return RetryPolicyValue.of(OptionalInt.empty());
    }

    /** Sets the first wait, and the longest that doubling may reach. */
    RetryPolicy backoff(Duration first, Duration longest);

    /** Waits exactly the backoff, not a random part of it. */
    RetryPolicy withoutJitter();

    /** Treats an exception of this type, or one caused by it, as permanent. */
    RetryPolicy givingUpOn(Class<? extends Throwable> type);

    /**
     * Decides what follows a failed attempt.
     *
     * @param attempt the attempt that failed, from 1
     * @return the wait before the next attempt, or empty to give up
     */
    Optional<Duration> next(int attempt, Throwable failure);
}

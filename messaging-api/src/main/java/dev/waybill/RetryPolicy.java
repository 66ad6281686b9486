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
     * Has a failed message wait on the broker, for this group alone, instead of in the process. It keeps its attempt
     * count through restarts, and holds up nothing. The longest backoff is 30 days at most.
     */
    default RetryPolicy durable() {
        return durableAfter(attempts(1));
    }

    /**
     * As {@link #durable()}, once the attempts of another policy have failed in place. They count towards this one's.
     */
    RetryPolicy durableAfter(RetryPolicy inPlace);

    /**
     * Accepts that a key goes on while its message waits on the broker. A keyed topic refuses a durable policy without
     * this.
     */
    RetryPolicy allowingReordering();

    /** Whether {@link #allowingReordering()} was asked for. */
    boolean allowsReordering();

    /** The longest that a message waits on the broker; empty unless the policy is durable. */
    Optional<Duration> longestDurableWait();

    /** Whether the wait after that attempt is on the broker. */
    boolean waitsOnBroker(int attempt);

    /** Whether trying again cannot help. Only {@link #forever()} does so all the same. */
    boolean isPermanent(Throwable failure);

    /**
     * Decides what follows a failed attempt.
     *
     * @param attempt the attempt that failed, from 1
     * @return the wait before the next attempt, or empty to give up
     */
    Optional<Duration> next(int attempt, Throwable failure);
}

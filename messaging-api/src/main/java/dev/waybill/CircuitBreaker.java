package dev.waybill;

import java.time.Duration;

/**
 * Stops a partition's handlers while something that they depend on is down, so that its messages wait instead of being
 * dead-lettered one by one.
 *
 * <p>The circuit opens when enough of the last attempts have failed. While it is open no attempt is spent and nothing
 * is dead-lettered. After the recovery time it is half open: a few messages are tried, and it closes if they all
 * succeed. A failure that opens it costs no attempt. So that one bad message cannot hold it open, a message that fails
 * again after others have succeeded is to blame itself: it uses an attempt, and does not open the circuit. Permanent
 * failures say nothing about a dependency, and are not counted.
 */
public sealed interface CircuitBreaker permits CircuitBreakerValue {
    /** Opens at 5 failures among the last 10 attempts, recovers in 30 s, and closes after 2 successes. */
    static CircuitBreaker defaults() {
        return opensAt(5, 10);
    }

    /** Opens at {@code failureThreshold} failures among the last {@code slidingWindow} attempts. */
    static CircuitBreaker opensAt(int failureThreshold, int slidingWindow) {
        Rules.between("The sliding window", slidingWindow, 1, 10_000);
        Rules.between("The failure threshold", failureThreshold, 1, slidingWindow);
        return new CircuitBreakerValue(failureThreshold, slidingWindow, Duration.ofSeconds(30), 2);
    }

    /** How many failures open it. */
    int failureThreshold();

    /** How many of the last attempts it looks at. */
    int slidingWindow();

    /** Sets how long it stays open. */
    default CircuitBreaker recoveryTime(Duration time) {
        return new CircuitBreakerValue(
                failureThreshold(), slidingWindow(), Rules.positive("The recovery time", time), halfOpenSuccesses());
    }

    /** How long it stays open. */
    Duration recoveryTime();

    /** Sets how many successes close it. No more than that many messages are tried while it is half open. */
    default CircuitBreaker halfOpenSuccesses(int successes) {
        return new CircuitBreakerValue(
                failureThreshold(),
                slidingWindow(),
                recoveryTime(),
                Rules.between("halfOpenSuccesses", successes, 1, 10_000));
    }

    /** How many successes close it. */
    int halfOpenSuccesses();
}

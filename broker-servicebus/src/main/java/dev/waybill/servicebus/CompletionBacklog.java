package dev.waybill.servicebus;

import java.time.Duration;

/**
 * Keeps one link's unconfirmed completions to about a second's worth. A quick handler on a busy key would otherwise run
 * so far ahead of them that closing could not wait for them all. Thread-safe.
 */
final class CompletionBacklog {
    private static final int LEAST = 32;
    private static final long PERIOD_NANOS = Duration.ofSeconds(1).toNanos();

    private int unconfirmed;
    private int confirmedNow;
    private int confirmedBefore;
    private long periodStart;

    CompletionBacklog(long nanoTime) {
        periodStart = nanoTime;
    }

    synchronized void asked() {
        unconfirmed++;
    }

    synchronized void confirmed() {
        unconfirmed--;
        confirmedNow++;
    }

    /** How many more messages may be on their way; negative if there are too many already. */
    synchronized int room(long nanoTime) {
        long elapsed = nanoTime - periodStart;
        if (elapsed >= PERIOD_NANOS) {
            confirmedBefore = (int) (confirmedNow * PERIOD_NANOS / elapsed);
            confirmedNow = 0;
            periodStart = nanoTime;
        }
        return LEAST + Math.max(confirmedBefore, confirmedNow) - unconfirmed;
    }
}

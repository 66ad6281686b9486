package dev.waybill.core.receive;

import java.time.Duration;

/**
 * How many messages to take from a queue that the group's instances compete for: enough to keep the handlers busy for a
 * moment, so that slow work is left for the others. Not thread-safe.
 */
final class Appetite {
    private static final long PERIOD_NANOS = Duration.ofMillis(250).toNanos();

    private final int concurrency;
    private long periodStart;
    private int finishedNow;
    private int finishedBefore;

    Appetite(int concurrency, long nanoTime) {
        this.concurrency = concurrency;
        this.periodStart = nanoTime;
    }

    void finished() {
        finishedNow++;
    }

    void tick(long nanoTime) {
        long elapsed = nanoTime - periodStart;
        if (elapsed >= PERIOD_NANOS) {
            finishedBefore = (int) (finishedNow * PERIOD_NANOS / elapsed);
            finishedNow = 0;
            periodStart = nanoTime;
        }
    }

    /** Each finished message makes room for one more, so quick handlers soon get the whole window. */
    int messages() {
        return 2 * concurrency + Math.max(finishedBefore, finishedNow);
    }
}

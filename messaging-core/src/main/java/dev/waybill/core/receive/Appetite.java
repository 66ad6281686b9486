package dev.waybill.core.receive;

import java.time.Duration;

/**
 * How many messages to take from a queue that the group's instances compete for: enough to keep the handlers busy for a
 * moment, so that slow work is left for the others. Not thread-safe.
 */
final class Appetite {
    private static final long PERIOD_NANOS = Duration.ofMillis(250).toNanos();

    /** A few quick messages say little about the next thousand. */
    private static final int MOST_GROWTH = 8;

    private final int concurrency;
    private long periodStart;
    private int finishedNow;
    private int finishedBefore;

    // A spell lasts from getting work until there is none.
    private boolean inSpell;
    private long spellStart;
    private int finishedInSpell;

    /** What the last spell shows could be done in a period, when a slow broker supplies less. */
    private int capacity;

    Appetite(int concurrency, long nanoTime) {
        this.concurrency = concurrency;
        this.periodStart = nanoTime;
    }

    void fed(long nanoTime) {
        if (!inSpell) {
            inSpell = true;
            spellStart = nanoTime;
            finishedInSpell = 0;
        }
    }

    void finished() {
        finishedNow++;
        finishedInSpell++;
    }

    void starved(long nanoTime) {
        inSpell = false;
        long possible = finishedInSpell * PERIOD_NANOS / Math.max(1, nanoTime - spellStart);
        capacity = (int) Math.min(Math.min(possible, (long) MOST_GROWTH * finishedInSpell), 1 << 24);
    }

    void tick(long nanoTime) {
        long elapsed = nanoTime - periodStart;
        if (elapsed >= PERIOD_NANOS) {
            finishedBefore = (int) (finishedNow * PERIOD_NANOS / elapsed);
            finishedNow = 0;
            periodStart = nanoTime;
        }
        if (inSpell && nanoTime - spellStart >= PERIOD_NANOS) {
            capacity = 0;
        }
    }

    /** Each finished message makes room for one more, so quick handlers soon get the whole window. */
    int messages() {
        return 2 * concurrency + Math.max(capacity, Math.max(finishedBefore, finishedNow));
    }
}

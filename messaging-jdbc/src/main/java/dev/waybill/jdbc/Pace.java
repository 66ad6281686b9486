package dev.waybill.jdbc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;

/** Decides when the relay takes its next turn. Times are in nanoseconds. Thread-safe. */
final class Pace {
    private static final long FIRST_STEP = MILLISECONDS.toNanos(1);

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition sooner = lock.newCondition();
    private final LongSupplier clock;
    private final long origin;
    private final long pollInterval;
    private long step;
    private long due;
    private long restUntil;
    private boolean stopped;

    /** The first turn is due at once. */
    Pace(Duration pollInterval, LongSupplier clock) {
        this.clock = clock;
        this.origin = clock.getAsLong();
        this.pollInterval = pollInterval.toNanos();
        this.step = this.pollInterval;
    }

    /** Asks for a turn within that time. */
    void within(long nanos) {
        change(() -> due = Math.min(due, now() + nanos));
    }

    /** Asks for turns at doubling intervals, to catch a commit that nobody will announce. */
    void expectCommit() {
        change(() -> {
            step = FIRST_STEP;
            due = Math.min(due, now() + step);
        });
    }

    /** Allows no turn for that long, whatever is asked. */
    void rest(long nanos) {
        change(() -> restUntil = now() + nanos);
    }

    /** Ends all waiting. */
    void stop() {
        change(() -> stopped = true);
    }

    /** Blocks until a turn is due, and returns false if it is the last. */
    boolean awaitTurn() throws InterruptedException {
        lock.lockInterruptibly();
        try {
            while (!stopped && untilTurn() > 0) {
                sooner.awaitNanos(untilTurn());
            }
            step = Math.min(2 * step, pollInterval);
            due = now() + step;
            return !stopped;
        } finally {
            lock.unlock();
        }
    }

    /** How long {@link #awaitTurn} would block as things stand. */
    long untilTurn() {
        return Math.max(due, restUntil) - now();
    }

    private void change(Runnable change) {
        lock.lock();
        try {
            long before = Math.max(due, restUntil);
            change.run();
            if (stopped || Math.max(due, restUntil) < before) {
                sooner.signal();
            }
        } finally {
            lock.unlock();
        }
    }

    private long now() {
        return clock.getAsLong() - origin;
    }
}

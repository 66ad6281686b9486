package dev.waybill.core.runtime;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.waybill.Window;
import dev.waybill.spi.Deadline;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/**
 * Counts messages and bytes in flight against a window. Callers take first and wait afterwards, so that waiting never
 * reorders them; the window is therefore passed by one message for each thread.
 */
public final class Budget {
    /** Both counts share a word, so that the hot path has one atomic update. */
    private static final int BYTE_BITS = 40;

    private static final long MESSAGE = 1L << BYTE_BITS;

    private final Window window;
    private final AtomicLong used = new AtomicLong();
    private final Lock lock = new ReentrantLock();
    private final Condition eased = lock.newCondition();
    private volatile boolean awaited;

    /** An empty budget. */
    public Budget(Window window) {
        this.window = window;
    }

    /** Counts one message in, even if the window is full. */
    public void take(int bytes) {
        used.addAndGet(MESSAGE + bytes);
    }

    /** Counts one message out. It never waits for long, so an I/O thread may call it. */
    public void release(int bytes) {
        long now = used.addAndGet(-MESSAGE - bytes);
        if (awaited && isEased(now)) {
            lock.lock();
            try {
                awaited = false;
                eased.signalAll();
            } finally {
                lock.unlock();
            }
        }
    }

    /** Whether the window has been reached. */
    public boolean isFull() {
        long now = used.get();
        return now >>> BYTE_BITS >= window.messages() || (now & (MESSAGE - 1)) >= window.bytes();
    }

    /** If the window is full, blocks until a quarter is free. An interrupt ends the wait and is kept. */
    public void awaitRoom(Duration limit) {
        if (isFull()) {
            await(() -> isEased(used.get()), Deadline.after(limit));
        }
    }

    /** Blocks until nothing is in flight. An interrupt ends the wait and is kept. */
    public void awaitEmpty(Deadline deadline) {
        await(() -> used.get() == 0, deadline);
    }

    private boolean isEased(long now) {
        return now >>> BYTE_BITS <= window.messages() * 3L / 4 && (now & (MESSAGE - 1)) <= window.bytes() / 4 * 3;
    }

    private void await(BooleanSupplier condition, Deadline deadline) {
        lock.lock();
        try {
            awaited = true; // Before each look, so that a release after the look signals.
            while (!condition.getAsBoolean() && eased.await(deadline.nanosLeft(), NANOSECONDS)) {
                awaited = true;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            lock.unlock();
        }
    }
}

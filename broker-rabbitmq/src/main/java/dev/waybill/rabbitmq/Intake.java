package dev.waybill.rabbitmq;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.waybill.spi.Deadline;
import dev.waybill.spi.TransportException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** What one receiver's consumers share: the count of buffered bytes, the first failure, and a bell. Thread-safe. */
final class Intake {
    private final long mostBytes;
    private final AtomicLong bytes = new AtomicLong();
    private final AtomicReference<@Nullable TransportException> failure = new AtomicReference<>();
    private final Semaphore bell = new Semaphore(0);

    Intake(long mostBytes) {
        this.mostBytes = mostBytes;
    }

    /** Counts bytes in, unless the memory for the buffer is used up. */
    boolean reserve(int size) {
        if (bytes.addAndGet(size) <= mostBytes) {
            return true;
        }
        release(size);
        return false;
    }

    void release(long size) {
        bytes.addAndGet(-size);
    }

    void fail(TransportException why) {
        failure.compareAndSet(null, why);
        ring();
    }

    boolean hasFailed() {
        return failure.get() != null;
    }

    void throwIfFailed() {
        TransportException why = failure.get();
        if (why != null) {
            throw why;
        }
    }

    /** Ends the current or the next {@link #await}. */
    void ring() {
        if (bell.availablePermits() == 0) {
            bell.release();
        }
    }

    void await(Deadline deadline) {
        try {
            if (bell.tryAcquire(deadline.nanosLeft(), NANOSECONDS)) {
                bell.drainPermits();
            }
        } catch (InterruptedException e) {
            throw Faults.interrupted(e);
        }
    }
}

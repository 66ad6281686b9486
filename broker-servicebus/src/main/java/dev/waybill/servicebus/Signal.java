package dev.waybill.servicebus;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** How the SDK's threads get a receiver's attention. Thread-safe. */
final class Signal {
    private final Semaphore rung = new Semaphore(0);
    private final AtomicReference<@Nullable TransportException> failure = new AtomicReference<>();

    void ring() {
        if (rung.availablePermits() == 0) {
            rung.release();
        }
    }

    /** Dooms the receiver. The first failure is the one that it throws. */
    void fail(TransportException why) {
        failure.compareAndSet(null, why);
        ring();
    }

    boolean hasFailed() {
        return failure.get() != null;
    }

    void check() {
        TransportException why = failure.get();
        if (why != null) {
            throw new TransportException(why.fault(), String.valueOf(why.getMessage()), why.getCause());
        }
    }

    /** Blocks until it has rung since the last call, or for that long. */
    void await(long nanos) {
        try {
            if (rung.tryAcquire(nanos, NANOSECONDS)) {
                rung.drainPermits();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TransportException(Fault.UNAVAILABLE, "Interrupted while waiting for Service Bus.", e);
        }
    }
}

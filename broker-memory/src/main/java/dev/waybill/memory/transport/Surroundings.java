package dev.waybill.memory.transport;

import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.TransportException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** What a unit test takes over: the clock, the knowledge of who is waiting, and the fate of sends. */
public interface Surroundings {

    /** The real clock, and no tampering. */
    Surroundings REAL = new Surroundings() {};

    /** The time in milliseconds since the epoch. */
    default long millis() {
        return System.currentTimeMillis();
    }

    /** Parks this thread until the condition holds, which its maker unparks it for, or the time is up. */
    default void park(BooleanSupplier condition, Duration limit) {
        Deadline deadline = Deadline.after(limit);
        while (!condition.getAsBoolean()
                && !deadline.hasPassed()
                && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(deadline.nanosLeft());
        }
    }

    /**
     * How many copies of the next message to store.
     *
     * @throws TransportException to refuse it
     */
    default int copies(String topic) {
        return 1;
    }

    /** Hears of each message once, in the order stored, before any receiver can have it. */
    default void stored(String topic, Delivery message) {}
}

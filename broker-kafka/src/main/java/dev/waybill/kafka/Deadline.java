package dev.waybill.kafka;

import java.time.Duration;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;

/** The time left for one blocking call of the port, across all the requests that it makes. */
final class Deadline {
    private static final long RETRY_MS = 25;

    private final long end;

    Deadline(Duration timeout) {
        end = System.nanoTime() + timeout.toNanos();
    }

    boolean hasPassed() {
        return System.nanoTime() - end >= 0;
    }

    /** At least 1, since some of Kafka's calls take zero for no limit. */
    int millisLeft() {
        return (int) Math.max(1, Math.min((end - System.nanoTime()) / 1_000_000, Integer.MAX_VALUE));
    }

    Duration left() {
        return Duration.ofMillis(millisLeft());
    }

    /** Repeats a call while it fails in that way and there is time, and then throws its last failure. */
    <T> T retrying(Class<? extends KafkaException> passing, Supplier<T> call) {
        while (true) {
            try {
                return call.get();
            } catch (KafkaException e) {
                if (!passing.isInstance(e) || millisLeft() < 2 * RETRY_MS) {
                    throw e;
                }
            }
            try {
                Thread.sleep(RETRY_MS);
            } catch (InterruptedException e) {
                throw new InterruptException(e);
            }
        }
    }
}

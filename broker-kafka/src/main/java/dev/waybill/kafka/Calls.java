package dev.waybill.kafka;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.waybill.spi.Deadline;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;

/** Fits blocking calls on Kafka's clients into a deadline. */
final class Calls {
    private static final long RETRY_MS = 25;

    private Calls() {}

    /** At least 1, since some of Kafka's calls take zero for no limit. */
    static int millisLeft(Deadline deadline) {
        return (int) Math.max(1, Math.min(deadline.left().toMillis(), Integer.MAX_VALUE));
    }

    /** Repeats a call while it fails in that way and there is time, and then throws its last failure. */
    static <T> T retrying(Deadline deadline, Class<? extends KafkaException> passing, Supplier<T> call) {
        while (true) {
            try {
                return call.get();
            } catch (KafkaException e) {
                if (!passing.isInstance(e) || millisLeft(deadline) < 2 * RETRY_MS) {
                    throw e;
                }
            }
            pause();
        }
    }

    /** Waits a moment before asking again. */
    static void pause() {
        try {
            Thread.sleep(RETRY_MS);
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    /** Waits for an answer, which the request's own timeout bounds. */
    static <T> T await(Future<T> answer) {
        try {
            return answer.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e.getCause());
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    /** Waits for an answer to come, good or bad, and says whether it did in time. */
    static boolean arrives(Future<?> answer, Deadline deadline) {
        try {
            answer.get(deadline.nanosLeft(), NANOSECONDS);
            return true;
        } catch (ExecutionException | java.util.concurrent.TimeoutException e) {
            return answer.isDone();
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }
}

package dev.waybill.spi;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/**
 * A limit on blocking, in real time.
 *
 * @param nanoTime when it passes, on {@link System#nanoTime()}
 */
public record Deadline(long nanoTime) {

    /** The deadline that far from now. */
    public static Deadline after(Duration duration) {
        return new Deadline(System.nanoTime() + duration.toNanos());
    }

    /** The nanoseconds left; zero once it has passed. */
    public long nanosLeft() {
        return Math.max(0, nanoTime - System.nanoTime());
    }

    /** The time left; zero once it has passed. */
    public Duration left() {
        return Duration.ofNanos(nanosLeft());
    }

    /** Whether it has passed. */
    public boolean hasPassed() {
        return nanosLeft() == 0;
    }

    /** An earlier deadline, after that percentage of the time left. */
    public Deadline share(int percent) {
        return after(Duration.ofNanos(nanosLeft() / 100 * percent));
    }

    /**
     * Waits for a future to end in any way, and says whether it did. An interrupt is kept for later, since cutting a
     * close short would repeat messages.
     */
    public boolean await(CompletableFuture<?> future) {
        boolean interrupted = false;
        while (!future.isDone() && !hasPassed()) {
            try {
                future.get(nanosLeft(), NANOSECONDS);
            } catch (InterruptedException e) {
                interrupted = true;
            } catch (ExecutionException | TimeoutException | CancellationException ended) {
                break;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return future.isDone();
    }
}

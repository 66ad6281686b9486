package dev.waybill.core.runtime;

import dev.waybill.RetryPolicy;
import dev.waybill.spi.Deadline;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * The engine's one source of time and threads, which a test replaces to move the clock by hand and to know when all
 * work is done. Limits on real blocking, such as closing, use {@link Deadline}.
 */
public interface Scheduler extends Executor, AutoCloseable {

    /** The time in milliseconds since the epoch. */
    long millis();

    /** The time, as exactly as the clock has it. */
    Instant now();

    /** A monotonic reading, for measuring. */
    long nanoTime();

    /** Whether time passes by itself, so that a poll ends without being woken. */
    default boolean isReal() {
        return true;
    }

    /** The policy as it applies on this clock. */
    default RetryPolicy adapt(RetryPolicy policy) {
        return policy;
    }

    /** Runs a task after a delay. The task must be quick, and run none of the application's code. */
    Timer schedule(Duration delay, Runnable task);

    /**
     * Runs a quick task again and again, to look for what other processes have done. Under a test's clock there are
     * none, and it never runs.
     */
    Timer poll(Duration period, Runnable task);

    /** Runs a task, which may block, on a thread that it has to itself. */
    @Override
    void execute(Runnable task);

    /** Starts a long-lived platform thread, for a vendor's client to block in. */
    Thread startThread(String role, Runnable task);

    /** Blocks for a result that may have to wait for one of this scheduler's timers, as {@link Futures#join} does. */
    <T> T join(CompletableFuture<T> future) throws InterruptedException;

    /** Drops the timers and lets idle threads go. Running tasks carry on. */
    @Override
    void close();

    /** A scheduled task. */
    @FunctionalInterface
    interface Timer {
        /** Forgets the task, unless it has started. */
        void cancel();
    }
}

package dev.waybill.core.runtime;

import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/**
 * Keeps just enough threads on a queue of work that may block. At most one is starting at a time, so quick work is done
 * by a few threads without parking, and blocking work soon has many.
 *
 * <p>Whoever adds work, and a worker that takes some and leaves more, calls {@link #recruit()}.
 */
public final class Crew {
    private static final int STARTING = 1;
    private static final int WORKER = 2;

    private final Executor threads;
    private final int limit;
    private final Runnable drain;
    private final BooleanSupplier hasWork;
    private final AtomicInteger state = new AtomicInteger();

    /**
     * A crew of up to {@code limit} workers.
     *
     * @param drain works until the queue is empty
     */
    public Crew(Executor threads, int limit, Runnable drain, BooleanSupplier hasWork) {
        this.threads = threads;
        this.limit = limit;
        this.drain = drain;
        this.hasWork = hasWork;
    }

    /** Starts a worker, unless one is starting already or the crew is full. */
    public void recruit() {
        for (int now = state.get(); (now & STARTING) == 0 && now / WORKER < limit; now = state.get()) {
            if (state.compareAndSet(now, now + WORKER + STARTING)) {
                start();
                return;
            }
        }
    }

    private void start() {
        try {
            threads.execute(this::work);
        } catch (OutOfMemoryError noThread) {
            if (state.addAndGet(-WORKER - STARTING) == 0) {
                throw noThread; // Otherwise those at work carry on alone.
            }
        }
    }

    private void work() {
        state.addAndGet(-STARTING);
        try {
            drain.run();
        } finally {
            state.addAndGet(-WORKER);
            if (hasWork.getAsBoolean()) { // Its adder may have found the crew full.
                recruit();
            }
        }
    }
}

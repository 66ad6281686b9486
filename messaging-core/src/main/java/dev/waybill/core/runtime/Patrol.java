package dev.waybill.core.runtime;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Looks for what other processes have done: regularly, and at once when asked. One look runs at a time, and may block.
 */
public final class Patrol {
    private final Scheduler scheduler;
    private final Duration period;
    private final Runnable look;
    private final Executor looks;
    private final AtomicBoolean due = new AtomicBoolean();
    private volatile Scheduler.@Nullable Timer timer;

    /** A patrol that has not started. */
    public Patrol(Scheduler scheduler, Duration period, Runnable look) {
        this.scheduler = scheduler;
        this.period = period;
        this.look = look;
        this.looks = new TaskQueue(scheduler, 1);
    }

    /** Starts it, unless it is running. */
    public synchronized void start() {
        if (timer == null) {
            timer = scheduler.poll(period, this::hurry);
        }
    }

    /** Has it look soon, if it is running. */
    public void hurry() {
        if (timer != null && due.compareAndSet(false, true)) {
            looks.execute(() -> {
                due.set(false);
                if (timer != null) {
                    look.run();
                }
            });
        }
    }

    /** Starts no more looks. */
    public synchronized void stop() {
        Scheduler.Timer running = timer;
        timer = null;
        if (running != null) {
            running.cancel();
        }
    }
}

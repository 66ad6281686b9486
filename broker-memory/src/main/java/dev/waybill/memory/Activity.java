package dev.waybill.memory;

import dev.waybill.memory.transport.Surroundings;
import dev.waybill.spi.Deadline;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Knows whether any of the engine's threads can still do something. A task counts from when it is submitted, and a
 * parked one from when its condition holds, so there is no gap in which work is on its way but unseen.
 */
final class Activity {
    private static final long LOOK_MILLIS = 20;

    private final Map<Thread, BooleanSupplier> parked = new HashMap<>();
    private final Set<Thread> threads = new HashSet<>();
    private final Set<Thread> stuck = new HashSet<>();
    private int unstarted;

    /** Counts a task from now until it ends. */
    Runnable counted(Runnable task) {
        synchronized (this) {
            unstarted++;
        }
        return () -> {
            change(() -> {
                unstarted--;
                threads.add(Thread.currentThread());
            });
            try {
                task.run();
            } finally {
                change(() -> {
                    threads.remove(Thread.currentThread());
                    stuck.remove(Thread.currentThread());
                });
            }
        };
    }

    /** Whether the caller is one of the engine's threads. */
    synchronized boolean isCurrent() {
        return threads.contains(Thread.currentThread());
    }

    /** Parks, counting as idle while the condition is false. */
    void park(BooleanSupplier condition, Duration limit) {
        Thread thread = Thread.currentThread();
        change(() -> parked.put(thread, condition));
        try {
            Surroundings.REAL.park(condition, limit);
        } finally {
            change(() -> parked.remove(thread));
        }
    }

    private synchronized void change(Runnable change) {
        change.run();
        notifyAll();
    }

    /** Blocks until nothing can run, and returns the threads that were still busy at the deadline. */
    synchronized List<Thread> awaitIdle(Deadline deadline) throws InterruptedException {
        while ((unstarted > 0 || !busy().isEmpty()) && !deadline.hasPassed()) {
            wait(LOOK_MILLIS);
        }
        return busy();
    }

    /**
     * As {@link #awaitIdle}, except that a thread which stays blocked in the application's code for {@code patience} is
     * taken to be waiting for time to pass, and that it stops once it has waited {@code enough}.
     */
    synchronized List<Thread> awaitIdleOrStuck(BooleanSupplier enough, Duration patience, Deadline deadline)
            throws InterruptedException {
        Deadline quiet = Deadline.after(patience);
        while (!deadline.hasPassed()) {
            List<Thread> busy = busy();
            if (enough.getAsBoolean()) {
                return List.of();
            }
            if (unstarted > 0 || !busy.stream().allMatch(Activity::isBlocked)) {
                quiet = Deadline.after(patience);
                stuck.removeIf(thread -> !isBlocked(thread));
            } else if (stuck.containsAll(busy) || quiet.hasPassed()) {
                stuck.addAll(busy);
                return List.of();
            }
            wait(LOOK_MILLIS);
        }
        return busy();
    }

    /** Gives every thread its full patience again, since the test may have released it. */
    synchronized void forgetStuck() {
        stuck.clear();
    }

    private List<Thread> busy() {
        return threads.stream()
                .filter(thread -> {
                    BooleanSupplier condition = parked.get(thread);
                    return condition == null || condition.getAsBoolean() || thread.isInterrupted();
                })
                .toList();
    }

    private static boolean isBlocked(Thread thread) {
        return !thread.isInterrupted()
                && (thread.getState() == Thread.State.WAITING || thread.getState() == Thread.State.TIMED_WAITING);
    }
}

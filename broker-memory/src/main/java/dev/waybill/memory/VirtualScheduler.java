package dev.waybill.memory;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.waybill.ConfigurationException;
import dev.waybill.RetryPolicy;
import dev.waybill.core.runtime.Futures;
import dev.waybill.core.runtime.Scheduler;
import dev.waybill.core.runtime.SystemScheduler;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** Real threads under a clock that moves only when it is told to. */
final class VirtualScheduler implements Scheduler {
    private static final Duration BUSY_LIMIT = Duration.ofSeconds(30);
    private static final Duration ADVANCE_PATIENCE = Duration.ofSeconds(1);
    private static final Duration REQUEST_PATIENCE = Duration.ofSeconds(5);

    private final Scheduler threads = new SystemScheduler("test");
    private final Activity activity;
    private final long startMillis = System.currentTimeMillis();

    // Guarded by this.
    private final NavigableMap<Due, Runnable> timers =
            new TreeMap<>(Comparator.comparingLong(Due::nanoTime).thenComparingLong(Due::sequence));
    private long sequence;
    private volatile long now;

    private record Due(long nanoTime, long sequence) {}

    VirtualScheduler(Activity activity) {
        this.activity = activity;
    }

    @Override
    public long millis() {
        return startMillis + NANOSECONDS.toMillis(now);
    }

    @Override
    public Instant now() {
        return Instant.ofEpochMilli(startMillis).plusNanos(now);
    }

    @Override
    public long nanoTime() {
        return now;
    }

    @Override
    public synchronized Timer schedule(Duration delay, Runnable task) {
        if (delay.isZero()) {
            execute(task);
            return () -> {};
        }
        Due due = new Due(now + delay.toNanos(), sequence++);
        timers.put(due, task);
        return () -> cancel(due);
    }

    @Override
    public Timer poll(Duration period, Runnable task) {
        return () -> {};
    }

    @Override
    public boolean isReal() {
        return false;
    }

    /** Jitter would make the number of attempts in an advance a matter of chance. */
    @Override
    public RetryPolicy adapt(RetryPolicy policy) {
        return policy.withoutJitter();
    }

    private synchronized void cancel(Due due) {
        timers.remove(due);
    }

    @Override
    public void execute(Runnable task) {
        threads.execute(activity.counted(task));
    }

    @Override
    public Thread startThread(String role, Runnable task) {
        return threads.startThread(role, activity.counted(task));
    }

    /** A handler waits for the test to move the clock. The test itself cannot, so the clock moves for it. */
    @Override
    public <T> T join(CompletableFuture<T> future) throws InterruptedException {
        Thread waiter = Thread.currentThread();
        if (activity.isCurrent()) {
            Futures.whenDone(future, (value, failure) -> LockSupport.unpark(waiter));
            activity.park(future::isDone, Duration.ofDays(1));
        } else {
            activity.forgetStuck();
            do {
                failIfBusy(activity.awaitIdleOrStuck(future::isDone, REQUEST_PATIENCE, Deadline.after(BUSY_LIMIT)));
            } while (!future.isDone() && fireNext(Long.MAX_VALUE));
        }
        return Futures.join(future);
    }

    /** Blocks until nothing can run at the present time. */
    void drain() throws InterruptedException {
        refuseOwnThread();
        failIfBusy(activity.awaitIdle(Deadline.after(BUSY_LIMIT)));
    }

    /** Moves the clock from timer to timer, letting the work of each finish. */
    void advance(Duration duration) throws InterruptedException {
        refuseOwnThread();
        long target = Math.addExact(now, duration.toNanos());
        activity.forgetStuck();
        do {
            failIfBusy(activity.awaitIdleOrStuck(() -> false, ADVANCE_PATIENCE, Deadline.after(BUSY_LIMIT)));
        } while (fireNext(target));
        moveTo(target);
    }

    private boolean fireNext(long limit) {
        Map.Entry<Due, Runnable> next;
        synchronized (this) {
            next = timers.firstEntry();
            if (next == null || next.getKey().nanoTime() > limit) {
                return false;
            }
            timers.remove(next.getKey());
            moveTo(next.getKey().nanoTime());
        }
        next.getValue().run();
        return true;
    }

    private synchronized void moveTo(long nanoTime) {
        now = Math.max(now, nanoTime);
    }

    private void refuseOwnThread() {
        if (activity.isCurrent()) {
            throw new ConfigurationException(
                    "A handler cannot drain or advance its broker, which would wait for that handler. Call it from the test.");
        }
    }

    private static void failIfBusy(List<Thread> busy) {
        if (!busy.isEmpty()) {
            AssertionError error = new AssertionError(
                    "The broker was still busy after %s of real time. A handler is blocked, or handlers publish without end. The stack is that of a busy thread."
                            .formatted(Text.of(BUSY_LIMIT)));
            error.setStackTrace(busy.get(0).getStackTrace());
            throw error;
        }
    }

    @Override
    public void close() {
        threads.close();
    }
}

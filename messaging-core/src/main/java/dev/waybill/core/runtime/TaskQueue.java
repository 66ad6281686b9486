package dev.waybill.core.runtime;

import java.time.Duration;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks that are usually quick, but may block, on a {@link Crew}. With a limit of one they run in order. A second
 * worker stands by while the first is getting through them, since starting threads for quick tasks costs more than the
 * tasks do.
 */
public final class TaskQueue implements Executor {
    private static final long STAND_BY_NANOS = Duration.ofMillis(1).toNanos() / 2;

    /** Fewer tasks than this in one spell of standing by mean that help is needed. */
    private static final int BRISK = 20;

    /** So many tasks in one go are a stream, which cares more for cost than for half a millisecond. */
    private static final int STREAM = 4;

    /**
     * From here on a worker joins only if none gets anywhere. A hard limit would deadlock tasks that wait for later
     * ones.
     */
    private static final int CROWD = 256;

    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final Set<Thread> workers = ConcurrentHashMap.newKeySet();
    private final AtomicInteger begun = new AtomicInteger();
    private final Crew crew;
    private volatile @Nullable Thread standingBy;
    private volatile boolean streaming;

    /** A queue that runs up to {@code limit} tasks at a time. */
    public TaskQueue(Executor threads, int limit) {
        Executor reluctant = work -> threads.execute(() -> {
            standBy();
            work.run();
        });
        crew = new Crew(reluctant, limit, this::drain, () -> !tasks.isEmpty());
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
        crew.recruit();
    }

    /** Whether the caller is one of this queue's tasks. */
    public boolean isCurrent() {
        return workers.contains(Thread.currentThread());
    }

    /** The crew counts this thread as starting meanwhile, so it recruits no other. */
    private void standBy() {
        if (streaming) { // The last worker outran a stream of tasks. Let them gather, or each few would cost a thread.
            streaming = false;
            LockSupport.parkNanos(STAND_BY_NANOS);
        }
        standingBy = Thread.currentThread();
        for (int begunMeanwhile = BRISK; !workers.isEmpty() && begunMeanwhile >= (isCrowded() ? 1 : BRISK); ) {
            int before = begun.get();
            LockSupport.parkNanos(isCrowded() ? 10 * STAND_BY_NANOS : STAND_BY_NANOS);
            begunMeanwhile = begun.get() - before;
        }
        standingBy = null;
    }

    private boolean isCrowded() {
        return workers.size() >= CROWD;
    }

    private void drain() {
        workers.add(Thread.currentThread());
        int before = begun.get();
        try {
            for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
                if (!tasks.isEmpty()) {
                    crew.recruit();
                }
                begun.lazySet(begun.getPlain() + 1); // A lost count only brings help sooner.
                task.run();
            }
        } finally {
            streaming = begun.get() - before >= STREAM;
            workers.remove(Thread.currentThread());
            LockSupport.unpark(standingBy);
        }
    }
}

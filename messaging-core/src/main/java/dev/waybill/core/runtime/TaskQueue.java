package dev.waybill.core.runtime;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;

/** Runs tasks on a {@link Crew}. With a limit of one they run in order. */
public final class TaskQueue implements Executor {
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final ThreadLocal<Boolean> working = ThreadLocal.withInitial(() -> false);
    private final Crew crew;

    /** A queue that runs up to {@code limit} tasks at a time. */
    public TaskQueue(Executor threads, int limit) {
        crew = new Crew(threads, limit, this::drain, () -> !tasks.isEmpty());
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
        crew.recruit();
    }

    /** Whether the caller is one of this queue's tasks. */
    public boolean isCurrent() {
        return working.get();
    }

    private void drain() {
        working.set(true);
        try {
            for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
                if (!tasks.isEmpty()) {
                    crew.recruit();
                }
                task.run();
            }
        } finally {
            working.remove();
        }
    }
}

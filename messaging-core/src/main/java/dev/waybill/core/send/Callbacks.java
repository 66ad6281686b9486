package dev.waybill.core.send;

import dev.waybill.core.config.Settings;
import dev.waybill.core.runtime.Budget;
import dev.waybill.core.runtime.Futures;
import dev.waybill.core.runtime.TaskQueue;
import dev.waybill.spi.Deadline;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Completes the futures that the application holds, away from the clients' I/O threads. Callbacks may block, even on
 * each other; when they fall a window behind, publishers wait for them.
 */
public final class Callbacks implements Executor {
    private final TaskQueue tasks;
    private final Budget backlog;
    private final Duration patience;

    /** Callbacks that may fall as far behind as the send window is long. */
    public Callbacks(Executor threads, Settings settings) {
        tasks = new TaskQueue(threads, Integer.MAX_VALUE);
        backlog = new Budget(settings.sendWindow());
        patience = settings.sendTimeout();
    }

    @Override
    public void execute(Runnable task) {
        backlog.take(0);
        tasks.execute(() -> {
            try {
                task.run();
            } finally {
                backlog.release(0);
            }
        });
    }

    /** Completes a future soon. */
    public <T> void settle(CompletableFuture<T> future, @Nullable T value, @Nullable Throwable failure) {
        execute(() -> Futures.settle(future, value, failure));
    }

    /** Whether the caller is a callback. */
    public boolean isCurrent() {
        return tasks.isCurrent();
    }

    void awaitRoom() {
        if (backlog.isFull() && !isCurrent()) { // A callback that waited here would wait for itself.
            backlog.awaitRoom(patience);
        }
    }

    /** Blocks until every callback has run. */
    public void awaitIdle(Deadline deadline) {
        backlog.awaitEmpty(deadline);
    }
}

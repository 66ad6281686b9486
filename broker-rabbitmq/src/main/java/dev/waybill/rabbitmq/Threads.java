package dev.waybill.rabbitmq;

import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** The adapter's threads. None keeps the JVM alive, and none of the application's code runs on them. */
final class Threads {
    /** Runs each task on the thread that submits it, which spares every delivery a hand-over. */
    static final ExecutorService INLINE = new Inline();

    private Threads() {}

    static ThreadFactory named(String job) {
        return task -> {
            Thread thread = new Thread(task, "waybill-rabbitmq-" + job);
            thread.setDaemon(true);
            return thread;
        };
    }

    private static final class Inline extends AbstractExecutorService {
        @Override
        public void execute(Runnable task) {
            task.run();
        }

        @Override
        public void shutdown() {}

        @Override
        public List<Runnable> shutdownNow() {
            return List.of();
        }

        @Override
        public boolean isShutdown() {
            return false;
        }

        @Override
        public boolean isTerminated() {
            return false;
        }

        @Override
        public boolean awaitTermination(long timeout, TimeUnit unit) {
            return false;
        }
    }
}

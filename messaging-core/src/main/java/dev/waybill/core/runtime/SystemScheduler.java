package dev.waybill.core.runtime;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;

/** The real clock, with virtual threads on Java 21 and later and a pool on 17. */
public final class SystemScheduler implements Scheduler {
    private static final long IDLE_THREAD_SECONDS = 10;

    private final String prefix;
    private final ScheduledThreadPoolExecutor timers;
    private final ExecutorService workers;

    /** A scheduler whose threads are named after a broker instance. */
    public SystemScheduler(String name) {
        prefix = name.equals("waybill") ? "waybill-" : "waybill-" + name + "-";
        timers = new ScheduledThreadPoolExecutor(
                1, task -> daemon("timer", task), new ThreadPoolExecutor.DiscardPolicy());
        timers.setRemoveOnCancelPolicy(true);
        workers = Runtime.version().feature() >= 21 ? virtualThreads() : pool();
    }

    private ExecutorService virtualThreads() {
        try {
            Class<?> builderType = Class.forName("java.lang.Thread$Builder");
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            builderType.getMethod("name", String.class).invoke(builder, prefix + "worker");
            Object factory = builderType.getMethod("factory").invoke(builder);
            return (ExecutorService) Executors.class
                    .getMethod("newThreadPerTaskExecutor", ThreadFactory.class)
                    .invoke(null, factory);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Java 21 and later have virtual threads", e);
        }
    }

    private ExecutorService pool() {
        AtomicInteger count = new AtomicInteger();
        return new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                IDLE_THREAD_SECONDS,
                SECONDS,
                new SynchronousQueue<>(),
                task -> daemon("worker-" + count.incrementAndGet(), task));
    }

    private Thread daemon(String role, Runnable task) {
        Thread thread = new Thread(task, prefix + role);
        thread.setDaemon(true);
        return thread;
    }

    @Override
    public long millis() {
        return System.currentTimeMillis();
    }

    @Override
    public Instant now() {
        return Instant.now();
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public Timer schedule(Duration delay, Runnable task) {
        Future<?> scheduled = timers.schedule(task, delay.toNanos(), NANOSECONDS);
        return () -> scheduled.cancel(false);
    }

    @Override
    public Timer poll(Duration period, Runnable task) {
        Future<?> scheduled = timers.scheduleWithFixedDelay(task, period.toNanos(), period.toNanos(), NANOSECONDS);
        return () -> scheduled.cancel(false);
    }

    @Override
    public void execute(Runnable task) {
        try {
            workers.execute(task);
        } catch (RejectedExecutionException closed) {
            daemon("late", task).start(); // A future that is reported after closing must still complete.
        }
    }

    @Override
    public Thread startThread(String role, Runnable task) {
        Thread thread = daemon(role, task);
        thread.start();
        return thread;
    }

    @Override
    public <T> T join(CompletableFuture<T> future) throws InterruptedException {
        return Futures.join(future);
    }

    @Override
    public void close() {
        timers.shutdownNow();
        workers.shutdown();
    }
}

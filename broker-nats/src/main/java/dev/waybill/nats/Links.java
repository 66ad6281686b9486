package dev.waybill.nats;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.waybill.spi.Deadline;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import dev.waybill.spi.TransportSettings;
import io.nats.client.Options;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one {@link Link} up for ever, and owns the threads under it. Thread-safe. */
final class Links {
    private static final Logger LOG = LoggerFactory.getLogger(Links.class);
    private static final int FIRST_PAUSE_MS = 50;
    private static final int LONGEST_PAUSE_MS = 2_000;

    private final Options options;
    private final String hosts;
    private final Duration timeout;
    private final ExecutorService workers;
    private final ExecutorService callbacks;
    private final ScheduledExecutorService timer;
    private volatile Link link;
    private volatile @Nullable TransportException trouble;
    private volatile boolean closed;

    /** Blocks until the first link is up, for the connect timeout at most. */
    Links(TransportSettings settings, Options options) {
        this.options = options;
        this.hosts = Text.printable(String.join(",", settings.hosts()));
        this.timeout = settings.connectTimeout();
        ThreadFactory threads = task -> {
            Thread thread = new Thread(task, "waybill-" + settings.name() + "-nats");
            thread.setDaemon(true);
            return thread;
        };
        workers = Executors.newCachedThreadPool(threads);
        callbacks = Executors.newSingleThreadExecutor(threads);
        timer = Executors.newSingleThreadScheduledExecutor(threads);
        try {
            link = first();
        } catch (RuntimeException e) {
            stopThreads();
            throw e;
        }
        workers.execute(this::keepUp);
    }

    /** The latest link, which may have ended. */
    Link current() {
        return link;
    }

    /** The link if it is up, and otherwise throws why not. */
    Link up() {
        Link latest = link;
        if (latest.isUp()) {
            return latest;
        }
        TransportException why = requireNonNullElse(trouble, latest.death().join());
        throw new TransportException(why.fault(), String.valueOf(why.getMessage()), why.getCause());
    }

    /** A link that is up, waiting out a short outage. */
    synchronized Link await() {
        try {
            for (Deadline deadline = Deadline.after(timeout); !link.isUp() && !closed && !deadline.hasPassed(); ) {
                NANOSECONDS.timedWait(this, deadline.nanosLeft());
            }
            return up();
        } catch (InterruptedException e) {
            throw Faults.interrupted(e);
        }
    }

    /** JetStream over a link that is up, waiting out a short outage. */
    Api awaitApi() {
        return api(await());
    }

    Api api(Link over) {
        return new Api(over, timeout);
    }

    /** Runs a task on a thread of its own, which closing interrupts. */
    void start(Runnable task) {
        workers.execute(task);
    }

    void close() {
        synchronized (this) {
            closed = true;
            notifyAll();
        }
        link.close();
        stopThreads();
    }

    private Link first() {
        Deadline deadline = Deadline.after(timeout);
        for (int failures = 0; ; failures++) {
            try {
                return connect(List.of());
            } catch (TransportException e) {
                Faults.unlessPassing(e);
                Duration pause = pause(failures);
                if (deadline.nanosLeft() < pause.toNanos()) {
                    throw e;
                }
                Faults.pause(pause);
            }
        }
    }

    private void keepUp() {
        try {
            while (true) {
                TransportException why = link.death().get();
                Collection<String> known = link.servers();
                link.close();
                if (closed) {
                    return;
                }
                LOG.warn("Reconnecting to NATS at {}. {}", hosts, why.getMessage());
                reconnect(known);
            }
        } catch (InterruptedException | ExecutionException | RejectedExecutionException e) {
            // Only closing ends the wait.
        }
    }

    private void reconnect(Collection<String> known) throws InterruptedException {
        for (int failures = 0; !closed; failures++) {
            Thread.sleep(pause(failures).toMillis());
            try {
                install(connect(known));
                return;
            } catch (TransportException e) {
                TransportException before = trouble;
                trouble = e;
                if (!closed && e.fault() != Fault.UNAVAILABLE && (before == null || before.fault() != e.fault())) {
                    LOG.error("{} Trying on.", e.getMessage());
                }
            }
        }
    }

    private synchronized void install(Link fresh) {
        if (closed) {
            fresh.close();
        } else {
            link = fresh;
            trouble = null;
            notifyAll();
            LOG.info("Connected to NATS at {} again.", hosts);
        }
    }

    private Link connect(Collection<String> known) {
        long silence = options.getPingInterval().toMillis() * (Math.max(1, options.getMaxPingsOut()) + 1L);
        Options.Builder builder = new Options.Builder(options)
                // The client counts each flush as an unanswered ping, so receivers that close together would end the
                // link.
                .maxPingsOut(0)
                .socketReadTimeoutMillis((int) Math.min(silence, Integer.MAX_VALUE))
                .servers(known.toArray(String[]::new))
                .executor(workers)
                .connectExecutor(workers)
                .readerExecutor(workers)
                .writerExecutor(workers)
                .scheduledExecutor(timer);
        try {
            return new Link(builder, callbacks);
        } catch (IOException e) {
            throw Faults.ofConnecting(hosts, e);
        } catch (InterruptedException e) {
            throw Faults.interrupted(e);
        }
    }

    private static Duration pause(int failures) {
        int longest = Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS << Math.min(failures, 10));
        return Duration.ofMillis(ThreadLocalRandom.current().nextInt(longest / 2, longest));
    }

    private void stopThreads() {
        List.of(workers, callbacks, timer).forEach(ExecutorService::shutdownNow);
    }
}

package dev.waybill.core.receive;

import dev.waybill.BrokerUnavailableException;
import dev.waybill.MessagingObserver.Rebalance.Change;
import dev.waybill.RetryPolicy;
import dev.waybill.StartAt;
import dev.waybill.core.runtime.Failures;
import dev.waybill.core.runtime.Scheduler;
import dev.waybill.core.topology.Faults;
import dev.waybill.core.topology.Topology;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.ReceiverSpec;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that feeds a sink from one topic. Once the receiver has attached, any failure is met by opening another,
 * for ever.
 */
public final class Pump {
    private static final Logger LOG = LoggerFactory.getLogger(Pump.class);
    private static final Duration ATTACHING_POLL = Duration.ofMillis(10);

    private static final RetryPolicy REOPENING =
            RetryPolicy.forever().backoff(Duration.ofMillis(100), Duration.ofSeconds(5));
    private static final Duration STABLE = Duration.ofSeconds(10);

    private final Transport transport;
    private final Topology topology;
    private final ReceiverSpec spec;
    private final Sink sink;
    private final Listener listener;
    private final Upkeep upkeep;
    private final Settling settling;

    private final CompletableFuture<Void> attached = new CompletableFuture<>();
    private final CompletableFuture<Void> stopping = new CompletableFuture<>();
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private volatile @Nullable Thread thread;
    private volatile @Nullable Session session;
    private volatile boolean fetching = true;
    private volatile boolean eager;
    private volatile @Nullable Throwable trouble;

    /** Hears what happens to a pump, on its thread. */
    public interface Listener {
        /** Ownership changed. */
        default void changed(Change change, Set<Integer> shards) {}

        /** Messages are gone unread. */
        default void missed(String detail) {}

        /** The topic was deleted, and this pump, which does not create it again, has stopped. */
        default void deleted() {}
    }

    /** What a pump does about its topic. */
    public enum Upkeep {
        /** It creates the topic again if that is deleted. */
        RECREATES,
        /** It stops if the topic is deleted. */
        FOLLOWS,
        /** As {@link #FOLLOWS}, but nobody waits for it to start: it declares its own group, and never gives up. */
        BACKGROUND
    }

    /** How a pump tells the broker what is finished. */
    public enum Settling {
        /** Without waiting. */
        BY_ACKNOWLEDGING,
        /** In one transaction, with their output, for all that have finished since the last. */
        IN_TRANSACTIONS
    }

    /** A pump for a topic and group that have been declared, unless it runs in the background. */
    public Pump(
            Transport transport,
            Topology topology,
            ReceiverSpec spec,
            Sink sink,
            Listener listener,
            Upkeep upkeep,
            Settling settling) {
        this.transport = transport;
        this.topology = topology;
        this.spec = spec;
        this.sink = sink;
        this.listener = listener;
        this.upkeep = upkeep;
        this.settling = settling;
        if (upkeep == Upkeep.BACKGROUND) {
            attached.complete(null);
        }
    }

    /** Starts the thread. */
    public void start(Scheduler scheduler) {
        eager = !scheduler.isReal() || settling == Settling.IN_TRANSACTIONS;
        thread = scheduler.startThread("receive-" + spec.topic().name(), this::run);
    }

    /**
     * Blocks until the first receiver has attached, and throws what stopped it if it failed. A group that is only slow
     * to let it in is no failure, since the broker keeps the group's messages.
     */
    public void awaitAttached(Deadline deadline) {
        deadline.await(attached);
        if (attached.complete(null) && spec.group() == null) { // From here on a failure means reopening.
            throw new BrokerUnavailableException(
                    "Could not start reading %s within the connect timeout."
                            .formatted(spec.topic().name()),
                    null);
        }
        try {
            attached.getNow(null);
        } catch (CompletionException e) {
            throw e.getCause() instanceof TransportException cause ? Faults.translate(cause) : Failures.unchecked(e);
        }
    }

    /** What is wrong, unless a receiver is attached. */
    public Optional<String> problem() {
        Session current = session;
        Throwable cause = trouble;
        if (current != null && cause == null && current.isAttached()) {
            return Optional.empty();
        }
        return Optional.of("The reader of " + spec.topic().name() + " is not attached"
                + (cause == null ? "." : ": " + Failures.message(cause)));
    }

    /** As {@link #problem()}, but only after a failure, and not while the first receiver is opening. */
    public Optional<String> failure() {
        return trouble == null ? Optional.empty() : problem();
    }

    /** Whether its thread has ended. */
    public boolean hasStopped() {
        return stopped.isDone();
    }

    /** Pauses or resumes every shard. Polling and acknowledging go on. */
    public void setFetching(boolean fetching) {
        this.fetching = fetching;
        wake();
    }

    /** Has the thread acknowledge what is finished, flush and close its receiver. Returns at once. */
    public void stop() {
        stopping.complete(null);
        wake();
    }

    /** Waits for {@link #stop()} to finish, and interrupts a broker that will not answer. */
    public void awaitStopped(Deadline deadline) {
        Thread running = thread;
        if (running != null && !deadline.share(80).await(stopped)) {
            running.interrupt();
            deadline.await(stopped);
        }
    }

    private void wake() {
        Session current = session;
        if (current != null) {
            current.wake();
        }
    }

    private void run() {
        try {
            for (int failures = 0; !stopping.isDone(); ) {
                Deadline stable = Deadline.after(STABLE);
                try {
                    if (failures == 0 && upkeep != Upkeep.BACKGROUND) {
                        receive(spec);
                    } else if (upkeep == Upkeep.RECREATES || topology.exists(spec.topic())) {
                        receive(redeclared());
                    } else {
                        topology.forget(spec.topic());
                        stop();
                        listener.deleted();
                    }
                } catch (RuntimeException | Error e) {
                    failures = trouble == null && stable.hasPassed() ? 1 : failures + 1;
                    recover(e, failures);
                }
            }
        } finally {
            attached.complete(null);
            stopped.complete(null);
        }
    }

    /** The topic may have been deleted, and then all that its successor holds is new to the group. */
    private ReceiverSpec redeclared() {
        StartAt start = spec.group() == null ? StartAt.latest() : StartAt.earliest();
        topology.declare(spec.topic(), spec.group(), start);
        return new ReceiverSpec(spec.topic(), spec.group(), start, spec.window());
    }

    private void recover(Throwable failure, int failures) {
        String name = spec.topic().name();
        trouble = failure;
        if (stopping.isDone()) {
            LOG.warn(
                    "The last acknowledgements on {} were not confirmed, so their messages may come again: {}",
                    name,
                    Failures.message(failure));
        } else if (attached.completeExceptionally(failure)) {
            stop();
        } else {
            if (Integer.bitCount(failures) == 1) { // Ever more rarely.
                LOG.warn(
                        "Reading {} failed, and will be tried again (failure {}): {}",
                        name,
                        failures,
                        Failures.stack(failure));
            }
            Deadline.after(REOPENING.next(failures, failure).orElseThrow()).await(stopping);
        }
    }

    private void receive(ReceiverSpec what) {
        try (Session open = new Session(transport, what, sink, listener, settling, eager)) {
            session = open;
            try {
                pump(open);
            } catch (RuntimeException | Error e) {
                session = null;
                open.abandon();
                throw e;
            }
        } finally {
            session = null;
        }
    }

    private void pump(Session open) {
        boolean live = false;
        while (!stopping.isDone()) {
            open.turn(fetching, live ? null : ATTACHING_POLL);
            if (!live && open.isAttached()) {
                live = true;
                onAttached();
            }
        }
        open.settle();
    }

    private void onAttached() {
        if (trouble != null) {
            trouble = null;
            LOG.info("Reading {} again.", spec.topic().name());
            if (spec.group() == null) {
                listener.missed("Its receiver failed, and what was published until another had opened was missed.");
            }
        }
        attached.complete(null);
    }
}

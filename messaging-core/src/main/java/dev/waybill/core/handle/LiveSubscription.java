package dev.waybill.core.handle;

import static java.util.Objects.requireNonNull;

import dev.waybill.Circuit;
import dev.waybill.RespondOptions;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.core.dispatch.Dispatcher;
import dev.waybill.core.dispatch.Grouping;
import dev.waybill.core.dispatch.Processor;
import dev.waybill.core.receive.Eviction;
import dev.waybill.core.receive.Pump;
import dev.waybill.core.runtime.Futures;
import dev.waybill.core.topology.Faults;
import dev.waybill.core.topology.Topology;
import dev.waybill.core.wire.Ids;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.TransportException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A dispatcher and the feeds that fill it, from starting to closing. */
public final class LiveSubscription implements Subscription {
    /** The share of the close timeout that handlers get; settling has the rest. */
    public static final int HANDLERS_PERCENT = 80;

    private final Services services;
    private final String id;
    private final String title;
    private final @Nullable SubscribeOptions options;
    private final Handling.Kind kind;
    private final Circuits circuits;
    private final Dispatcher dispatcher;
    private final Feeds feeds;
    private final CompletableFuture<Void> closing = new CompletableFuture<>();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private volatile Optional<String> trouble = Optional.empty();

    // Guarded by this.
    private boolean paused;

    /** The options are null for a responder. */
    private LiveSubscription(
            Services services,
            String title,
            @Nullable SubscribeOptions options,
            Handling.Kind kind,
            Grouping grouping,
            Function<LiveSubscription, Processor> processor) {
        this.services = services;
        this.id = Ids.next(services.scheduler().millis());
        this.title = title;
        this.options = options;
        this.kind = kind;
        this.circuits = new Circuits(services, options == null ? Optional.empty() : options.circuitBreaker());
        Optional<Duration> slowAfter = kind == Handling.Kind.PULL
                ? Optional.empty()
                : Optional.of(services.settings().slowHandlerWarning());
        this.dispatcher = new Dispatcher(services.scheduler(), grouping, processor.apply(this), slowAfter);
        this.feeds = new Feeds(
                services,
                dispatcher,
                circuits,
                kind == Handling.Kind.TRANSACTIONAL ? Pump.Settling.IN_TRANSACTIONS : Pump.Settling.BY_ACKNOWLEDGING);
    }

    /** A subscription that reads nothing yet. */
    public static <T> LiveSubscription of(
            Services services, String title, SubscribeOptions options, Handling<T> handling) {
        return new LiveSubscription(
                services,
                title,
                options,
                handling.kind(),
                handling.grouping(),
                self -> new Attempts<>(
                        services, options, new Invoker(services, self, options.behaviors()), self.circuits, handling));
    }

    /** A responder that reads nothing yet. */
    public static LiveSubscription responder(
            Services services, String endpoint, RespondOptions options, Function<Invoker, Processor> answerer) {
        return new LiveSubscription(
                services,
                endpoint,
                null,
                Handling.Kind.SINGLE,
                Grouping.singly(options.concurrency(), Grouping.Order.BY_KEY),
                self -> answerer.apply(new Invoker(services, self, options.behaviors())));
    }

    /**
     * Declares what the feeds need, then starts them and blocks until they are attached. If that fails, none is read.
     */
    public void read(List<Feed> more) {
        try {
            more.forEach(this::declare);
            feeds.add(more);
        } catch (RuntimeException e) {
            more.forEach(feed -> feeds.drop(feed.topic()));
            throw e instanceof TransportException failure ? Faults.translate(failure) : e;
        }
    }

    private void declare(Feed feed) {
        Topology topology = services.topology();
        if (feed.source().redelivers() && requireNonNull(options).keepsDeadLetters()) {
            topology.declareHeld(
                    services.names().deadLetters(feed.topic(), options.group().orElseThrow()));
        }
        topology.declare(feed.spec().topic(), feed.spec().group(), feed.spec().start());
        if (feed.source().redelivers() && !services.settings().provision()) {
            // Found now, and not by the first message that fails.
            requireNonNull(options)
                    .retry()
                    .longestDurableWait()
                    .ifPresent(longest ->
                            services.postponer().prepare(feed.ladder().orElseThrow(), longest));
        }
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public String topic() {
        return title;
    }

    @Override
    public List<String> topics() {
        return isResponder() ? List.of() : feeds.topics();
    }

    @Override
    public Optional<String> group() {
        return options == null ? Optional.empty() : options.group();
    }

    @Override
    public boolean isResponder() {
        return options == null;
    }

    @Override
    public boolean isPull() {
        return kind == Handling.Kind.PULL;
    }

    @Override
    public List<Circuit> circuits() {
        return circuits.all();
    }

    /** Whether the caller is one of its handlers, which cannot wait for it to close. */
    public boolean isCurrent() {
        return dispatcher.isCurrent();
    }

    /** Says why it is not reading a topic that it should, or that nothing is wrong any more. */
    public void setTrouble(Optional<String> why) {
        trouble = why;
    }

    /** What keeps it from receiving. */
    public List<String> problems() {
        return closing.isDone()
                ? List.of()
                : Stream.concat(feeds.problems().stream(), trouble.stream()).toList();
    }

    @Override
    public synchronized Status status() {
        if (closing.isDone()) {
            return closed.isDone() ? Status.CLOSED : Status.CLOSING;
        }
        return !problems().isEmpty() ? Status.RECONNECTING : paused ? Status.PAUSED : Status.RUNNING;
    }

    @Override
    public void pause() {
        setPaused(true);
    }

    @Override
    public void resume() {
        setPaused(false);
    }

    private synchronized void setPaused(boolean paused) {
        if (!closing.isDone()) {
            this.paused = paused;
            dispatcher.setPaused(paused);
            feeds.setFetching(!paused);
        }
    }

    @Override
    public void close() {
        closeAll(List.of(this), services.settings().closeTimeout());
    }

    /** Closes subscriptions side by side, and waits unless the caller is a handler of one. */
    public static void closeAll(List<LiveSubscription> subscriptions, Duration timeout) {
        Deadline deadline = Deadline.after(timeout);
        CompletableFuture<Void> all = startClosing(subscriptions, deadline.share(HANDLERS_PERCENT), deadline);
        if (subscriptions.stream().noneMatch(LiveSubscription::isCurrent)) {
            deadline.await(all);
        }
    }

    /** Starts closing subscriptions, giving their handlers until the first deadline. */
    public static CompletableFuture<Void> startClosing(
            List<LiveSubscription> subscriptions, Deadline handlers, Deadline all) {
        subscriptions.forEach(subscription -> subscription.startClosing(handlers, all));
        return Futures.all(subscriptions.stream().map(LiveSubscription::closed));
    }

    private synchronized void startClosing(Deadline handlers, Deadline all) {
        if (!closing.complete(null)) {
            return;
        }
        Eviction running = dispatcher.stop();
        feeds.startClosing();
        services.scheduler().execute(() -> {
            running.await(handlers);
            feeds.close(all);
            circuits.clear();
            closed.complete(null);
        });
    }

    /** Completes when it starts to close, on the closer's thread and under the subscription's lock. */
    public CompletableFuture<Void> closing() {
        return closing;
    }

    /** Completes when it has closed. */
    public CompletableFuture<Void> closed() {
        return closed;
    }

    @Override
    public String toString() {
        return (isResponder() ? "responder" : group().map("group "::concat).orElse("broadcast")) + " on " + title;
    }
}

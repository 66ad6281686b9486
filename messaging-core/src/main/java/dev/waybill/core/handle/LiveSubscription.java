package dev.waybill.core.handle;

import static java.util.Objects.requireNonNull;

import dev.waybill.BrokerClosedException;
import dev.waybill.MessageHandler;
import dev.waybill.MessagingObserver.Loss;
import dev.waybill.MessagingObserver.Rebalance;
import dev.waybill.StartAt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import dev.waybill.Window;
import dev.waybill.core.dispatch.Dispatcher;
import dev.waybill.core.dispatch.Processor;
import dev.waybill.core.receive.Eviction;
import dev.waybill.core.receive.Pump;
import dev.waybill.core.runtime.Futures;
import dev.waybill.core.runtime.ThrottledLog;
import dev.waybill.core.topology.Faults;
import dev.waybill.core.topology.Names;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination;
import dev.waybill.spi.ReceiverSpec;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.slf4j.event.Level;

/** A dispatcher and the pumps that feed it, from starting to closing. */
public final class LiveSubscription implements Subscription {
    /** The share of the close timeout that handlers get; settling has the rest. */
    public static final int HANDLERS_PERCENT = 80;

    private final Services services;
    private final String topic;
    private final Optional<String> group;
    private final List<ReceiverSpec> feeds;
    private final Dispatcher dispatcher;
    private final List<Pump> pumps;
    private final ThrottledLog slowHandlers = new ThrottledLog(LiveSubscription.class, Level.WARN);
    private final CompletableFuture<Void> closed = new CompletableFuture<>();

    // Guarded by this.
    private boolean paused;
    private boolean closing;

    /** A subscription that has not started. The first feed is the one that the application knows of. */
    public LiveSubscription(
            Services services,
            String topic,
            Optional<String> group,
            List<ReceiverSpec> feeds,
            int concurrency,
            Invoker<?> invoker,
            Processor processor) {
        this.services = services;
        this.topic = topic;
        this.group = group;
        this.feeds = feeds;
        Duration slowAfter = services.settings().slowHandlerWarning();
        this.dispatcher = new Dispatcher(
                services.scheduler(),
                concurrency,
                processor,
                slowAfter,
                job -> slowHandlers.write(() -> "The handler of %s is still running after %s."
                        .formatted(invoker.message(job), Text.of(slowAfter))));
        this.pumps = feeds.stream()
                .map(feed -> new Pump(
                        services.transport(),
                        services.topology(),
                        feed,
                        dispatcher,
                        new Reports(feed.topic().kind())))
                .toList();
    }

    /** A subscription to a topic, and to its group's replayed dead letters. */
    public static <T> LiveSubscription of(
            Services services, Topic<T> topic, SubscribeOptions options, MessageHandler<T> handler) {
        Names names = services.names();
        String nativeGroup = options.group().map(names::group).orElse(null);
        Window window = options.window();
        List<ReceiverSpec> feeds = new ArrayList<>();
        feeds.add(new ReceiverSpec(names.topic(topic), nativeGroup, options.startAt(), window));
        if (options.keepsDeadLetters()) {
            Destination replays =
                    names.redeliveries(topic.name(), options.group().orElseThrow());
            feeds.add(new ReceiverSpec(
                    replays,
                    nativeGroup,
                    StartAt.earliest(),
                    new Window(window.messages(), Math.max(1, window.bytes() / 8))));
        }
        Invoker<T> invoker = new Invoker<>(services, topic, options.group(), options.behaviors());
        return new LiveSubscription(
                services,
                topic.name(),
                options.group(),
                feeds,
                options.concurrency(),
                invoker,
                new Attempts<>(services, options, invoker, requireNonNull(handler, "handler")));
    }

    /** Declares what it needs and blocks until it is attached. It is closed if that fails. */
    public void start() {
        try {
            for (ReceiverSpec feed : feeds) {
                if (feed.topic().kind() == Destination.Kind.REDELIVERIES) {
                    services.topology().declareDeadLetters(topic, group.orElseThrow());
                }
                services.topology().declare(feed.topic(), feed.group(), feed.start());
            }
            startPumps();
            Deadline deadline = Deadline.after(services.settings().connectTimeout());
            pumps.forEach(pump -> pump.awaitAttached(deadline));
        } catch (RuntimeException e) {
            close();
            throw e instanceof TransportException failure ? Faults.translate(failure) : e;
        }
    }

    private synchronized void startPumps() {
        if (closing) {
            throw new BrokerClosedException(services.settings().name());
        }
        pumps.forEach(pump -> pump.start(services.scheduler()));
    }

    @Override
    public String topic() {
        return topic;
    }

    @Override
    public Optional<String> group() {
        return group;
    }

    /** Whether it answers requests. */
    public boolean isResponder() {
        return feeds.get(0).topic().kind() == Destination.Kind.REQUESTS;
    }

    /** Whether the caller is one of its handlers, which cannot wait for it to close. */
    public boolean isCurrent() {
        return dispatcher.isCurrent();
    }

    /** What keeps it from receiving. */
    public Stream<String> problems() {
        return status() == Status.RECONNECTING ? pumpProblems() : Stream.empty();
    }

    private Stream<String> pumpProblems() {
        return pumps.stream().flatMap(pump -> pump.problem().stream());
    }

    @Override
    public synchronized Status status() {
        if (closing) {
            return closed.isDone() ? Status.CLOSED : Status.CLOSING;
        }
        return pumpProblems().findAny().isPresent() ? Status.RECONNECTING : paused ? Status.PAUSED : Status.RUNNING;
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
        if (!closing) {
            this.paused = paused;
            dispatcher.setPaused(paused);
            pumps.forEach(pump -> pump.setFetching(!paused));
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
        if (closing) {
            return;
        }
        closing = true;
        Eviction running = dispatcher.stop();
        pumps.forEach(pump -> pump.setFetching(false));
        services.scheduler().execute(() -> {
            running.await(handlers); // The pumps poll on meanwhile, so the group does not take them for dead.
            pumps.forEach(Pump::stop);
            pumps.forEach(pump -> pump.awaitStopped(all));
            closed.complete(null);
        });
    }

    /** Completes when it has closed. */
    public CompletableFuture<Void> closed() {
        return closed;
    }

    @Override
    public String toString() {
        return (isResponder() ? "responder" : group.map("group "::concat).orElse("broadcast")) + " on " + topic;
    }

    /** Passes on what concerns the application. Requests are transient, so nothing about them does. */
    private final class Reports implements Pump.Listener {
        private final Destination.Kind kind;

        Reports(Destination.Kind kind) {
            this.kind = kind;
        }

        @Override
        public void changed(Rebalance.Change change, Set<Integer> shards) {
            if (kind == Destination.Kind.TOPIC && group.isPresent()) {
                services.observers()
                        .later(observer -> observer.onRebalance(new Rebalance(topic, group.get(), change, shards)));
            }
        }

        @Override
        public void missed(String detail) {
            if (kind != Destination.Kind.REQUESTS) {
                services.observers()
                        .later(observer -> observer.onMessageLost(
                                new Loss(topic, group, detail, Optional.empty(), Optional.empty())));
            }
        }
    }
}

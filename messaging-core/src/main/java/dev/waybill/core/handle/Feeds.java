package dev.waybill.core.handle;

import dev.waybill.BrokerClosedException;
import dev.waybill.MessagingObserver;
import dev.waybill.core.dispatch.Dispatcher;
import dev.waybill.core.receive.Pump;
import dev.waybill.core.runtime.Futures;
import dev.waybill.core.wire.Envelope;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The pumps of one subscription, to which topics may be added while it runs. */
final class Feeds {
    private final Services services;
    private final Dispatcher dispatcher;
    private final Circuits circuits;
    private final Pump.Settling settling;

    // Guarded by this.
    private final List<Running> running = new ArrayList<>();
    private boolean fetching = true;
    private boolean closing;

    private record Running(Feed feed, Pump pump, Runnable stopRelaying) {
        void stop() {
            pump.stop();
            stopRelaying.run();
        }
    }

    Feeds(Services services, Dispatcher dispatcher, Circuits circuits, Pump.Settling settling) {
        this.services = services;
        this.dispatcher = dispatcher;
        this.circuits = circuits;
        this.settling = settling;
    }

    /** Starts declared feeds, and blocks until they are attached. */
    void add(List<Feed> feeds) {
        List<Running> started = start(feeds);
        Deadline deadline = Deadline.after(services.settings().connectTimeout());
        started.forEach(each -> each.pump().awaitAttached(deadline));
    }

    private synchronized List<Running> start(List<Feed> feeds) {
        if (closing) {
            throw new BrokerClosedException(services.settings().name());
        }
        List<Running> started = feeds.stream().map(this::start).toList();
        running.addAll(started);
        return started;
    }

    private Running start(Feed feed) {
        Pump pump = new Pump(
                services.transport(),
                services.topology(),
                feed.spec(),
                dispatcher.sinkFor(feed.source()),
                new Reports(feed),
                feed.upkeep(),
                settling);
        pump.setFetching(fetching);
        pump.start(services.scheduler());
        return new Running(
                feed,
                pump,
                feed.ladder()
                        .map(ladder ->
                                services.relays().keep(ladder, feed.source().topic()))
                        .orElse(() -> {}));
    }

    /** Stops reading a topic, without waiting. */
    void drop(String topic) {
        List<Running> dropped;
        synchronized (this) {
            dropped = running.stream()
                    .filter(each -> each.feed().topic().equals(topic))
                    .toList();
        }
        Set<Envelope.Source> sources = Collections.newSetFromMap(new IdentityHashMap<>());
        dropped.forEach(each -> sources.add(each.feed().source()));
        dropped.forEach(each -> each.pump().setFetching(false));
        Futures.whenDone(
                dispatcher.evict(job -> sources.contains(job.source())).over(),
                (done, failure) -> dropped.forEach(each -> each.pump().stop()));
        synchronized (this) {
            dropped.stream()
                    .filter(running::remove)
                    .forEach(each -> each.stopRelaying().run());
        }
    }

    synchronized List<String> topics() {
        return running.stream()
                .map(each -> each.feed().topic())
                .distinct()
                .sorted()
                .toList();
    }

    synchronized List<String> problems() {
        return running.stream().flatMap(each -> each.pump().problem().stream()).toList();
    }

    synchronized void setFetching(boolean fetch) {
        fetching = fetch;
        running.forEach(each -> each.pump().setFetching(fetch));
    }

    /** Fetches no more. The pumps poll on, so that the group does not take them for dead. */
    synchronized void startClosing() {
        closing = true;
        setFetching(false);
    }

    /** Settles what is finished, and hands the rest back. */
    void close(Deadline deadline) {
        List<Running> all;
        synchronized (this) {
            all = List.copyOf(running);
            running.clear();
        }
        all.forEach(Running::stop);
        all.forEach(each -> each.pump().awaitStopped(deadline));
    }

    /** Passes on what concerns the application. Requests are transient, so nothing about them does. */
    private final class Reports implements Pump.Listener {
        private final Feed feed;
        private final Optional<String> group;
        private final Destination.Kind kind;

        Reports(Feed feed) {
            this.feed = feed;
            this.group = feed.source().group();
            this.kind = feed.spec().topic().kind();
        }

        @Override
        public void changed(MessagingObserver.Rebalance.Change change, Set<Integer> shards) {
            circuits.forget(feed.source(), shards);
            if (kind == Destination.Kind.TOPIC && group.isPresent()) {
                services.observers()
                        .later(observer -> observer.onRebalance(
                                new MessagingObserver.Rebalance(feed.topic(), group.get(), change, shards)));
            }
        }

        @Override
        public void missed(String detail) {
            if (kind != Destination.Kind.REQUESTS) {
                services.observers()
                        .later(observer -> observer.onMessageLost(new MessagingObserver.Loss(
                                feed.topic(), group, detail, Optional.empty(), Optional.empty())));
            }
        }

        @Override
        public void deleted() {
            drop(feed.topic());
        }
    }
}

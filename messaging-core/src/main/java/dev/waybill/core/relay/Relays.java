package dev.waybill.core.relay;

import dev.waybill.MessagingObserver;
import dev.waybill.StartAt;
import dev.waybill.Topic;
import dev.waybill.core.receive.Pump;
import dev.waybill.core.runtime.Failures;
import dev.waybill.core.runtime.Futures;
import dev.waybill.core.runtime.Observers;
import dev.waybill.core.runtime.Patrol;
import dev.waybill.core.runtime.Scheduler;
import dev.waybill.core.runtime.ThrottledLog;
import dev.waybill.core.send.Postponer;
import dev.waybill.core.topology.Ladder;
import dev.waybill.core.topology.Topology;
import dev.waybill.spi.Catalog;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination;
import dev.waybill.spi.ReceiverSpec;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.slf4j.event.Level;

/**
 * Runs the ladders that this instance has a part in: those of what it subscribes to, and those that it has sent to.
 * Rungs exist only once they have been needed, so it keeps a look-out for the next one of each ladder.
 */
public final class Relays {
    private static final Duration LOOK = Duration.ofSeconds(1);

    private final ThrottledLog failures = new ThrottledLog(Relays.class, Level.WARN);
    private final Transport transport;
    private final Topology topology;
    private final Scheduler scheduler;
    private final Postponer postponer;
    private final Observers observers;
    private final Optional<Catalog> catalog;
    private final Patrol lookOut;
    private final Map<String, Ladder> sentTo = new ConcurrentHashMap<>();

    // Guarded by this.
    private final Map<String, Relay> relays = new HashMap<>();
    private final Set<Reader> stopping = new HashSet<>();
    private boolean closed;

    /** One ladder's readers, by rung. */
    private static final class Relay {
        /** As they were last described, since a topic may be made afresh with other keying. */
        volatile Ladder ladder;

        volatile Topic<?> topic;
        final Map<Integer, Reader> readers = new HashMap<>();
        int subscriptions;

        Relay(Ladder ladder, Topic<?> topic) {
            this.ladder = ladder;
            this.topic = topic;
        }

        OptionalInt nextRung() {
            return IntStream.range(0, ladder.rungs().size())
                    .filter(rung -> !readers.containsKey(rung))
                    .findFirst();
        }
    }

    private record Reader(Rung rung, Pump pump) {}

    /** Relays for one engine, which do nothing on a broker that schedules messages itself. */
    public Relays(
            Transport transport, Topology topology, Scheduler scheduler, Postponer postponer, Observers observers) {
        this.transport = transport;
        this.topology = topology;
        this.scheduler = scheduler;
        this.postponer = postponer;
        this.observers = observers;
        this.catalog = postponer.isNative() ? Optional.empty() : transport.unwrap(Catalog.class);
        this.lookOut = new Patrol(scheduler, LOOK, this::look);
        topology.onChange(lookOut::hurry);
        postponer.onDelayedPublish(this::sentTo);
    }

    /** Runs a ladder for a subscription, until the result is run, once. Neither call blocks. */
    public synchronized Runnable keep(Ladder ladder, Topic<?> topic) {
        Relay relay = relay(ladder, topic);
        relay.subscriptions++;
        return () -> release(relay);
    }

    /** A topic's readers may all be other clients, so its publisher runs the ladder too. */
    private void sentTo(Ladder ladder, Topic<?> topic) {
        if (!ladder.equals(sentTo.put(ladder.target().name(), ladder))) {
            relay(ladder, topic);
        }
    }

    private synchronized Relay relay(Ladder ladder, Topic<?> topic) {
        Relay relay = relays.computeIfAbsent(ladder.target().name(), name -> new Relay(ladder, topic));
        relay.ladder = ladder;
        relay.topic = topic;
        if (!closed && !postponer.isNative()) {
            lookOut.start();
            lookOut.hurry();
        }
        return relay;
    }

    private synchronized void release(Relay relay) {
        relay.subscriptions--;
        stopIfUnused(relay);
    }

    private synchronized void rungDeleted(Relay relay, int rung) {
        relay.readers.remove(rung);
        if (rung == 0) { // So was the topic.
            sentTo.remove(relay.ladder.target().name());
            stopIfUnused(relay);
        }
    }

    private void stopIfUnused(Relay relay) {
        String name = relay.ladder.target().name();
        if (relay.subscriptions == 0 && !sentTo.containsKey(name) && relays.remove(name, relay)) {
            stop(relay);
        }
    }

    private void look() {
        try {
            boolean found = true;
            for (int round = 0; found && round < Ladder.HEIGHT; round++) {
                Map<Destination, Relay> wanted = wanted();
                Set<String> existing = existing(wanted.keySet());
                wanted.keySet().removeIf(rung -> !existing.contains(rung.name()));
                wanted.forEach((rung, relay) -> open(relay, rung));
                found = !wanted.isEmpty();
            }
        } catch (TransportException e) {
            if (e.fault() != TransportException.Fault.UNAVAILABLE) { // An outage is reported elsewhere.
                failures.write(() -> "Could not look for delayed messages: " + Failures.message(e));
            }
        }
    }

    private synchronized Map<Destination, Relay> wanted() {
        Map<Destination, Relay> wanted = new HashMap<>();
        relays.values()
                .forEach(relay -> relay.nextRung()
                        .ifPresent(rung -> wanted.put(relay.ladder.rungs().get(rung), relay)));
        return closed ? new HashMap<>() : wanted;
    }

    /** The catalogue may answer from a recent look, so what this instance has declared itself comes first. */
    private Set<String> existing(Set<Destination> rungs) {
        Set<String> known =
                rungs.stream().filter(topology::isKnown).map(Destination::name).collect(Collectors.toSet());
        return known.isEmpty() && !rungs.isEmpty() && catalog.isPresent()
                ? catalog.get().existing(Set.copyOf(rungs))
                : known;
    }

    private synchronized void open(Relay relay, Destination topic) {
        if (closed || relays.get(relay.ladder.target().name()) != relay) {
            return;
        }
        int number = relay.ladder.rungs().indexOf(topic);
        Rung rung = new Rung(
                scheduler,
                Ladder.stay(number),
                parked -> postponer.sendOn(relay.ladder, relay.topic, parked),
                failures);
        Pump.Listener listener = new Pump.Listener() {
            @Override
            public void missed(String detail) {
                observers.later(observer -> observer.onMessageLost(new MessagingObserver.Loss(
                        relay.topic.name(), Optional.of(topic.name()), detail, Optional.empty(), Optional.empty())));
            }

            @Override
            public void deleted() {
                rungDeleted(relay, number);
            }
        };
        Pump pump = new Pump(
                transport,
                topology,
                new ReceiverSpec(topic, topic.name(), StartAt.earliest(), Rung.WINDOW),
                rung,
                listener,
                Pump.Upkeep.BACKGROUND,
                Pump.Settling.BY_ACKNOWLEDGING);
        relay.readers.put(number, new Reader(rung, pump));
        pump.start(scheduler);
    }

    private void stop(Relay relay) {
        for (Reader reader : relay.readers.values()) {
            stopping.add(reader);
            reader.pump().setFetching(false);
            Futures.whenDone(
                    reader.rung().close(), (sent, failure) -> reader.pump().stop());
        }
        relay.readers.clear();
        stopping.removeIf(reader -> reader.pump().hasStopped());
    }

    /** What keeps delayed messages from this instance's subscriptions. */
    public synchronized List<String> problems() {
        return relays.values().stream()
                .filter(relay -> relay.subscriptions > 0)
                .flatMap(relay -> relay.readers.values().stream())
                .flatMap(reader -> reader.pump().failure().stream())
                .toList();
    }

    /** Sends nothing more, settles what has been sent on and hands the rest back. */
    public void close(Deadline deadline) {
        List<Reader> readers;
        synchronized (this) {
            closed = true;
            lookOut.stop();
            relays.values().forEach(this::stop);
            readers = List.copyOf(stopping);
        }
        readers.forEach(reader -> reader.pump().awaitStopped(deadline));
        readers.forEach(reader -> reader.pump().stop()); // One whose send the broker never answered.
    }
}

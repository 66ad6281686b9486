package dev.waybill.core.send;

import dev.waybill.Capability;
import dev.waybill.EncodedMessage;
import dev.waybill.InvalidMessageException;
import dev.waybill.Receipt;
import dev.waybill.Topic;
import dev.waybill.core.runtime.Futures;
import dev.waybill.core.runtime.Scheduler;
import dev.waybill.core.topology.Faults;
import dev.waybill.core.topology.Ladder;
import dev.waybill.core.topology.Topology;
import dev.waybill.core.wire.DelayFormat;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Traits;
import dev.waybill.spi.TransportException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/**
 * Sends messages that are not due yet: to the broker's own scheduler if it has one, and otherwise down a
 * {@link Ladder}.
 */
public final class Postponer {
    /** The longest delay, and a day for the clock of whoever encoded the message. */
    private static final Duration FURTHEST = Duration.ofDays(31);

    private final Forwarder forwarder;
    private final Topology topology;
    private final Scheduler scheduler;
    private final boolean isNative;
    private volatile BiConsumer<Ladder, Topic<?>> onDelayedPublish = (ladder, topic) -> {};

    /** A postponer for a broker with these traits. */
    public Postponer(Traits broker, Forwarder forwarder, Topology topology, Scheduler scheduler) {
        this.forwarder = forwarder;
        this.topology = topology;
        this.scheduler = scheduler;
        this.isNative = broker.capabilities().contains(Capability.NATIVE_DELAY);
    }

    /** Whether the broker does the waiting, so that there are no ladders. */
    public boolean isNative() {
        return isNative;
    }

    /** Sets who hears of each delayed publish, on the publisher's thread. */
    public void onDelayedPublish(BiConsumer<Ladder, Topic<?>> listener) {
        onDelayedPublish = listener;
    }

    /**
     * Starts one of the engine's own sends, as {@link Forwarder#send(Destination, EncodedMessage)} does, for a later
     * time.
     */
    public CompletableFuture<Receipt> send(Ladder ladder, EncodedMessage message, Instant due) {
        return Futures.capture(() -> forwarder.send(leg(ladder, message, due), Errand.ofEngine(false)));
    }

    /** Sends a message on from a rung, to a lower one or to the target. */
    public CompletableFuture<Receipt> sendOn(Ladder ladder, Topic<?> topic, Delivery parked) {
        return send(ladder, DelayFormat.unpark(parked, topic), DelayFormat.end(parked));
    }

    /**
     * Declares the rungs for a wait, lowest first, which is the order in which relays look for them.
     *
     * @return those rungs
     */
    public List<Destination> prepare(Ladder ladder, Duration wait) {
        List<Destination> rungs = isNative ? List.of() : ladder.rungsFor(wait);
        rungs.forEach(topology::layout);
        return rungs;
    }

    /**
     * Where a published message goes now. For a delayed one it blocks, and throws what the topic would refuse it with
     * later.
     */
    Leg route(Destination to, EncodedMessage message) {
        Optional<Instant> due = DelayFormat.due(message.headers());
        if (due.isEmpty()) {
            return Leg.direct(to, message);
        }
        if (due.get().isAfter(scheduler.now().plus(FURTHEST))) {
            throw new InvalidMessageException(
                    "The %s is due at %s, and a delay is 30 days at most. Encode it with a nearer time."
                            .formatted(message, due.get()));
        }
        forwarder.check(to, message);
        Ladder ladder = topology.names().delays(message.topic());
        Leg leg = leg(ladder, message, due.get());
        if (leg.waits()) {
            onDelayedPublish.accept(ladder, message.topic());
        }
        return leg;
    }

    private Leg leg(Ladder ladder, EncodedMessage message, Instant due) {
        Instant now = scheduler.now();
        if (!due.isAfter(now)) {
            return Leg.direct(ladder.target(), message);
        }
        if (isNative) {
            return new Leg(ladder.target(), message, true, due);
        }
        try {
            List<Destination> rungs = prepare(ladder, Duration.between(now, due));
            int top = rungs.size() - 1;
            Instant leaves = now.plus(Ladder.stay(top));
            return new Leg(
                    rungs.get(top), DelayFormat.park(message, leaves.isBefore(due) ? leaves : due, due), true, null);
        } catch (TransportException e) {
            throw Faults.ofRefusal(message, e);
        }
    }
}

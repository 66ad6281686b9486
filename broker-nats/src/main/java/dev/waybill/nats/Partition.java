package dev.waybill.nats;

import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.waybill.Window;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import io.nats.client.api.ConsumerInfo;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One spell of owning a partition: its {@link Takeover}, then its messages in order. */
final class Partition {
    /** How long a takeover may bring nothing before it starts again. Each try gets that much more. */
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private static final int MOST_TRIES = 8;

    private final Api api;
    private final StoredTopic topic;
    private final int number;
    private final PollingReceiver receiver;
    private final Takeover takeover;
    private final Buffer buffer;
    private final Acks acks;
    private final SortedMap<Long, NatsDelivery> inherited = new TreeMap<>();
    private final Set<Long> unsettled = new HashSet<>();
    private Phase phase = Phase.BARRING;
    private CompletableFuture<ConsumerInfo> request;
    private @Nullable Feed feed;
    private Deadline stalled = Deadline.after(Duration.ZERO);
    private int tries = 1;
    private long highest;

    private enum Phase {
        BARRING,
        COLLECTING,
        UNBARRING,
        FLOWING,
        RESTING
    }

    Partition(Api api, StoredTopic topic, String consumer, int number, Window window, PollingReceiver receiver) {
        this.api = api;
        this.topic = topic;
        this.number = number;
        this.receiver = receiver;
        this.takeover = new Takeover(api, topic.stream(), consumer);
        this.buffer = new Buffer(window);
        this.acks = new Acks(receiver::ring);
        this.request = ringing(takeover.bar());
    }

    /**
     * Does what is due, and adds what is ready to {@code out}.
     *
     * @param owned how many partitions share the window
     * @return false if the order is in doubt, which only another takeover can mend
     */
    boolean step(boolean paused, int owned, List<Delivery> out) {
        buffer.shareAmong(owned);
        if (phase != Phase.FLOWING) {
            takeOver();
        }
        return phase != Phase.FLOWING || flow(requireNonNull(feed), paused, out);
    }

    void ack(NatsDelivery delivery) {
        if (unsettled.remove(delivery.sequence())) {
            acks.add(delivery);
        }
    }

    void sendAcks() {
        acks.send(api.link());
    }

    void flush(Deadline deadline) {
        acks.flush(api.link(), deadline);
    }

    /** Leaves what is unacknowledged to the next takeover. */
    void close() {
        takeover.abandon();
        closeFeed();
    }

    private void takeOver() {
        try {
            if (phase == Phase.RESTING && stalled.hasPassed()) {
                enter(Phase.BARRING, takeover.bar());
            }
            if (phase == Phase.BARRING && request.isDone()) {
                feed = new Feed(api, topic, Faults.await(request), number, buffer, receiver);
                stalled = Deadline.after(PATIENCE.multipliedBy(tries));
                phase = Phase.COLLECTING;
            }
            if (phase == Phase.COLLECTING) {
                collect(requireNonNull(feed));
            }
            if (phase == Phase.UNBARRING && request.isDone()) {
                requireNonNull(feed).seen(Faults.await(request));
                inherited.values().forEach(this::admit);
                inherited.clear();
                phase = Phase.FLOWING;
            }
        } catch (TransportException e) {
            Faults.unlessPassing(e);
            startAgain(Deadline.after(PATIENCE));
        }
    }

    private void collect(Feed from) {
        ConsumerInfo barred = request.join();
        for (NatsDelivery delivery = from.next(); delivery != null; delivery = from.next()) {
            inherited.put(delivery.sequence(), delivery);
            stalled = Deadline.after(PATIENCE.multipliedBy(tries));
        }
        long missing = barred.getNumAckPending() - inherited.size();
        if (from.hasGap() || (missing > 0 && stalled.hasPassed())) {
            startAgain(Deadline.after(Duration.ZERO));
        } else if (missing > 0) {
            from.pull((int) Math.min(missing, buffer.messages()), 0);
        } else {
            enter(Phase.UNBARRING, takeover.unbar(barred));
        }
    }

    private boolean flow(Feed from, boolean paused, List<Delivery> out) {
        for (NatsDelivery delivery = from.next(); delivery != null && !from.hasGap(); delivery = from.next()) {
            if (delivery.sequence() > highest) {
                admit(delivery);
            } else if (!unsettled.contains(delivery.sequence())) {
                acks.add(delivery); // It was settled here, and the server has not heard.
            }
        }
        if (from.hasGap() || !Takeover.isResting(from.info())) {
            return false;
        }
        sendAcks();
        if (!paused) {
            buffer.moveTo(out, Integer.MAX_VALUE);
            from.pull(buffer.messages() - buffer.size());
        }
        return true;
    }

    private void admit(NatsDelivery delivery) {
        highest = delivery.sequence();
        unsettled.add(highest);
        buffer.add(delivery);
    }

    private void startAgain(Deadline when) {
        if (++tries > MOST_TRIES) {
            throw new TransportException(
                    Fault.UNAVAILABLE,
                    "Could not take over partition %d of the stream %s. Make sure that no other client pulls from the group's consumers."
                            .formatted(number, quote(topic.stream())));
        }
        closeFeed();
        inherited.clear();
        stalled = when;
        phase = Phase.RESTING;
    }

    private void enter(Phase next, CompletableFuture<ConsumerInfo> awaited) {
        phase = next;
        request = ringing(awaited);
    }

    private CompletableFuture<ConsumerInfo> ringing(CompletableFuture<ConsumerInfo> future) {
        var unused = future.whenComplete((info, failure) -> receiver.ring());
        return future;
    }

    private void closeFeed() {
        if (feed != null) {
            feed.close();
            feed = null;
        }
    }
}

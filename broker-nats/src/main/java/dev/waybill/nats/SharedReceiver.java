package dev.waybill.nats;

import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.waybill.Window;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.TransportException;
import io.nats.client.api.ConsumerInfo;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Competes with the group's other instances for an unkeyed topic's messages, and carries on across an outage. */
final class SharedReceiver extends PollingReceiver {
    private final StoredTopic topic;
    private final String consumer;
    private final Duration lease;
    private final Buffer buffer;
    private final Acks acks = new Acks(this::ring);
    private final Map<Long, NatsDelivery> unsettled = new HashMap<>();
    private final Runnable stopTrimming;
    private final @Nullable Seat seat;
    private Feed feed;
    private Deadline nextRenewal = Deadline.after(Duration.ZERO);
    private int demand;
    private boolean assigned;

    SharedReceiver(
            Links links,
            StoredTopic topic,
            ConsumerInfo info,
            Window window,
            Ownership ownership,
            Trimmer trimmer,
            @Nullable Seat seat) {
        super(links, ownership);
        this.seat = seat;
        this.topic = topic;
        this.consumer = info.getName();
        this.lease = requireNonNull(info.getConsumerConfiguration().getAckWait());
        this.buffer = new Buffer(window);
        this.demand = window.messages();
        this.feed = open(links.api(links.current()), info);
        this.stopTrimming = trimmer.watch(topic);
    }

    @Override
    void step(Set<Integer> paused, List<Delivery> out) {
        if (!assigned) {
            assigned = true;
            ownership.assigned(Set.of(0));
        }
        if (!feed.link().isUp() && !reattach()) {
            return;
        }
        for (NatsDelivery delivery = feed.next(); delivery != null; delivery = feed.next()) {
            // One that is here already has only outlasted its lease, as in an outage.
            NatsDelivery held = unsettled.putIfAbsent(delivery.sequence(), delivery);
            if (held == null) {
                buffer.add(delivery);
            } else if (held.timestamp() != delivery.timestamp()) {
                throw new TransportException(
                        TransportException.Fault.MISSING, "The stream " + quote(topic.stream()) + " was replaced.");
            }
        }
        acks.send(feed.link());
        if (seat != null) {
            seat.keep(links.api(feed.link()));
        }
        if (paused.isEmpty()) {
            buffer.moveTo(out, demand);
            feed.pull(Math.min(buffer.messages(demand), demand - out.size()) - buffer.size());
        }
        if (nextRenewal.hasPassed()) {
            nextRenewal = Deadline.after(lease.dividedBy(4));
            buffer.contents().forEach(this::renew);
        }
    }

    @Override
    public boolean isShared() {
        return true;
    }

    @Override
    public void demand(int messages) {
        demand = messages;
    }

    @Override
    public Duration lease() {
        return lease;
    }

    @Override
    public void renew(List<Delivery> held) {
        held.forEach(delivery -> renew((NatsDelivery) delivery));
    }

    @Override
    public void ack(List<Delivery> done) {
        for (Delivery each : done) {
            NatsDelivery delivery = (NatsDelivery) each;
            unsettled.remove(delivery.sequence());
            acks.add(delivery);
        }
        acks.send(feed.link());
    }

    @Override
    public void flush() {
        Api api = links.api(links.current());
        acks.flush(api.link(), Deadline.after(api.timeout()));
    }

    @Override
    public void close() {
        attach(null);
        stopTrimming.run();
        try {
            handBack(links.api(links.up()).within(CLOSING));
        } catch (TransportException e) {
            // The leases run out instead.
        } finally {
            feed.close();
            if (seat != null) {
                seat.leave(links.api(links.current()).within(CLOSING));
            }
        }
    }

    private void handBack(Api api) {
        feed.drain(CLOSING).forEach(delivery -> unsettled.putIfAbsent(delivery.sequence(), delivery));
        feed.close();
        if (!unsettled.isEmpty()) {
            // Asking clears our ended pulls away. Server 2.9 would waste a redelivery on one.
            Faults.await(api.consumer(topic.stream(), consumer));
            List<String> subjects = unsettled.values().stream()
                    .sorted(NatsDelivery.IN_STREAM_ORDER)
                    .map(NatsDelivery::ackSubject)
                    .toList();
            Faults.await(Acks.tell(api.link(), subjects, Acks.HAND_BACK, CLOSING));
        }
    }

    private void renew(NatsDelivery delivery) {
        links.current().publish(delivery.ackSubject(), null, null, Acks.PROGRESS);
    }

    private boolean reattach() {
        try {
            Api api = links.api(links.up());
            feed = open(api, Faults.await(api.consumer(topic.stream(), consumer)));
            return true;
        } catch (TransportException e) {
            if (links.current().isUp()) {
                Faults.unlessPassing(e);
            }
            return false;
        }
    }

    private Feed open(Api api, ConsumerInfo info) {
        attach(api.link());
        return new Feed(api, topic, info, 0, buffer, this);
    }
}

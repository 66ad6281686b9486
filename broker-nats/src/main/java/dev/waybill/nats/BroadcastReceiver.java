package dev.waybill.nats;

import static dev.waybill.spi.Text.quote;

import dev.waybill.spi.Delivery;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.ReceiverSpec;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import io.nats.client.api.ConsumerInfo;
import io.nats.client.api.StreamState;
import io.nats.client.support.JsonValue;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Reads a whole topic as one shard, through a consumer that the server removes once it is left alone. It keeps its own
 * place, so after an outage it goes on with another consumer and misses nothing that the stream still has.
 */
final class BroadcastReceiver extends PollingReceiver {
    private static final Duration INACTIVITY = Feed.EXPIRY.multipliedBy(2);

    private final StoredTopic topic;
    private final Buffer buffer;
    private Feed feed;
    private long next;
    private boolean assigned;

    BroadcastReceiver(Links links, StoredTopic topic, ReceiverSpec spec, Ownership ownership) {
        super(links, ownership);
        this.topic = topic;
        this.buffer = new Buffer(spec.window());
        Api api = links.api(links.current());
        this.feed = open(api, Groups.firstSequence(api, topic, spec.start()));
        try {
            Groups.checkPull(api, feed.info());
        } catch (TransportException e) {
            close();
            throw e;
        }
    }

    @Override
    void step(Set<Integer> paused, List<Delivery> out) {
        if (!assigned) {
            assigned = true;
            ownership.assigned(Set.of(0));
        }
        // A paused receiver makes no pulls, and so must replace its consumer to keep its place from being trimmed.
        if (!receive() || feed.isIdle()) {
            reopen();
        }
        if (paused.isEmpty()) {
            buffer.moveTo(out, Integer.MAX_VALUE);
            feed.pull(buffer.messages() - buffer.size());
        }
    }

    @Override
    public void ack(List<Delivery> done) {}

    @Override
    public void flush() {}

    @Override
    public void close() {
        attach(null);
        discard(feed).join();
    }

    /** Returns false if the feed is of no more use. */
    private boolean receive() {
        try {
            for (NatsDelivery delivery = feed.next(); delivery != null && !feed.hasGap(); delivery = feed.next()) {
                if (delivery.sequence() >= next) {
                    next = delivery.sequence() + 1;
                    buffer.add(delivery);
                }
            }
            return feed.link().isUp() && !feed.hasGap();
        } catch (TransportException e) {
            if (e.fault() != Fault.MISSING) {
                throw e;
            }
            return false;
        }
    }

    private void reopen() {
        attach(feed.link());
        try {
            Api api = links.api(links.up());
            StreamState stream = Faults.await(api.stream(topic.stream())).getStreamState();
            if (stream.getLastSequence() + 1 < next) {
                throw new TransportException(Fault.MISSING, "The stream " + quote(topic.stream()) + " was replaced.");
            }
            long wanted = next;
            Feed old = feed;
            feed = open(api, wanted);
            var unused = discard(old);
            if (next > wanted && !topic.address().isPart()) {
                ownership.trimmed(topic.removed(wanted, next - 1));
            }
        } catch (TransportException e) {
            if (links.current().isUp()) {
                Faults.unlessPassing(e);
            }
        }
    }

    private Feed open(Api api, long first) {
        Map<String, Object> config = Groups.startingAt(first);
        config.put("ack_policy", "none");
        config.put("inactive_threshold", INACTIVITY.toNanos());
        config.put("mem_storage", true);
        if (topic.address().isPart()) {
            config.put("filter_subject", topic.address().subject());
        }
        ConsumerInfo consumer = Faults.await(api.createEphemeral(topic.stream(), config));
        next = Math.max(first, consumer.getDelivered().getStreamSequence() + 1);
        attach(api.link());
        return new Feed(api, topic, consumer, 0, buffer, this);
    }

    private CompletableFuture<?> discard(Feed old) {
        old.close();
        return links.api(links.current())
                .within(CLOSING)
                .deleteConsumer(topic.stream(), old.info().getName())
                .exceptionally(failure -> JsonValue.NULL); // It expires instead.
    }
}

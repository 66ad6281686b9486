package dev.waybill.nats;

import static io.nats.client.support.JsonValueUtils.readBase64;
import static io.nats.client.support.JsonValueUtils.readDate;
import static io.nats.client.support.JsonValueUtils.readLong;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.MessagingNotSupportedException;
import dev.waybill.Position;
import dev.waybill.spi.Backlog;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import io.nats.client.api.RetentionPolicy;
import io.nats.client.support.JsonValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Looks at what an unkeyed topic's group has not acknowledged, by reading the stream beside its consumer. */
record NatsBacklog(Links links, Streams streams, Groups groups) implements Backlog {
    @Override
    public long count(Destination destination, String group) {
        Api api = links.awaitApi();
        StoredTopic topic = streams.known(api, destination);
        if (isQueue(topic)) {
            return Faults.await(api.stream(topic.stream())).getStreamState().getMsgCount();
        }
        return groups.existing(api, topic, group).stream()
                .mapToLong(Groups::lag)
                .sum();
    }

    @Override
    public List<Delivery> peek(Destination destination, String group, int max) {
        Api api = links.awaitApi();
        StoredTopic topic = streams.known(api, destination);
        if (topic.isPartitioned()) {
            throw new MessagingNotSupportedException("NATS", "look through a keyed topic");
        }
        long next = isQueue(topic)
                ? 1
                : groups.existing(api, topic, group).get(0).getAckFloor().getStreamSequence() + 1;
        List<Delivery> found = new ArrayList<>();
        while (found.size() < max) {
            Optional<NatsDelivery> message = Faults.find(
                            api.nextMessage(topic.stream(), topic.filter(0).orElse(">"), next))
                    .map(NatsBacklog::read);
            if (message.isEmpty()) {
                break;
            }
            found.add(message.get());
            next = message.get().sequence() + 1;
        }
        return found;
    }

    private static boolean isQueue(StoredTopic topic) {
        return topic.config().getRetentionPolicy() == RetentionPolicy.WorkQueue;
    }

    private static NatsDelivery read(JsonValue stored) {
        byte[] headers = requireNonNullElse(readBase64(stored, "hdrs"), new byte[0]);
        byte[] body = requireNonNullElse(readBase64(stored, "data"), new byte[0]);
        return NatsDelivery.unacknowledged(
                MessageFormat.read(headers, headers.length, body),
                new Position(0, readLong(stored, "seq", 0)),
                readDate(stored, "time").toInstant().toEpochMilli());
    }
}

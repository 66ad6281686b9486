package dev.waybill.nats;

import static io.nats.client.support.JsonValueUtils.readValue;

import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import io.nats.client.api.ConsumerInfo;
import io.nats.client.support.JsonValue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A consumer cannot be moved, only deleted and made again. Meanwhile its bookmark stands in for it: an idle copy at the
 * new place, which holds off trimming, and from which anyone who finds the consumer absent makes it. A bookmark whose
 * consumer exists means nothing. This is part of the stored format.
 */
final class Bookmarks {
    private static final String SUFFIX = "+seek";

    private Bookmarks() {}

    static String of(String consumer) {
        return consumer + SUFFIX;
    }

    /** The consumer that a name stands for, which is itself unless it is a bookmark's. */
    static String consumerOf(String name) {
        return name.endsWith(SUFFIX) ? name.substring(0, name.length() - SUFFIX.length()) : name;
    }

    /** Marks the place from which a consumer is to go on, or 0 for the oldest message. */
    static CompletableFuture<ConsumerInfo> put(Api api, ConsumerInfo consumer, long first) {
        Map<String, Object> config = copy(consumer, of(consumer.getName()));
        config.keySet().removeAll(List.of("opt_start_seq", "opt_start_time"));
        config.putAll(Groups.startingAt(first));
        return api.putConsumer(consumer.getStreamName(), of(consumer.getName()), config);
    }

    /** Makes an absent consumer from its bookmark. It may race with others who do. */
    static CompletableFuture<ConsumerInfo> resume(Api api, ConsumerInfo bookmark) {
        String consumer = consumerOf(bookmark.getName());
        return api.putConsumer(bookmark.getStreamName(), consumer, copy(bookmark, consumer));
    }

    /** An absent consumer, if a seek that was cut short has left its bookmark. */
    static Optional<ConsumerInfo> recover(Api api, String stream, String consumer) {
        try {
            Optional<ConsumerInfo> made = Faults.find(api.consumer(stream, of(consumer)))
                    .map(bookmark -> Faults.await(resume(api, bookmark)));
            if (made.isEmpty()) {
                return Faults.find(api.consumer(stream, consumer)); // The seek may have ended just now.
            }
            api.deleteConsumer(stream, of(consumer))
                    .exceptionally(failure -> JsonValue.NULL)
                    .join(); // It may stay.
            return made;
        } catch (TransportException e) {
            if (e.fault() != Fault.DENIED) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private static Map<String, Object> copy(ConsumerInfo consumer, String name) {
        Map<String, Object> config = new HashMap<>(readValue(consumer.getJv(), "config").map);
        config.remove("name");
        config.put("durable_name", name);
        return config;
    }
}

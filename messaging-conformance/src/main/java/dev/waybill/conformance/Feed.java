package dev.waybill.conformance;

import dev.waybill.MessageBroker;
import dev.waybill.Receipt;
import dev.waybill.Topic;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** Publishes numbered messages to one topic, from one thread at a time, and remembers which were confirmed. */
final class Feed {
    private final Rig rig;
    private final Topic<Item> topic;
    private final Map<String, Integer> counts = new ConcurrentHashMap<>();
    private final Set<Item> confirmed = ConcurrentHashMap.newKeySet();

    Feed(Rig rig, Topic<Item> topic) {
        this.rig = rig;
        this.topic = topic;
    }

    Topic<Item> topic() {
        return topic;
    }

    Set<Item> confirmed() {
        return Set.copyOf(confirmed);
    }

    /** Takes the key's next number. */
    Item next(String key) {
        return new Item(key, counts.merge(key, 1, Integer::sum) - 1);
    }

    void confirm(Item item) {
        confirmed.add(item);
    }

    /** Publishes the key's next message. */
    Receipt publish(MessageBroker broker, String key) {
        Item item = next(key);
        Receipt receipt = broker.publish(topic, item);
        confirm(item);
        return receipt;
    }

    /** Publishes the next message of each key in turn, without waiting between them. */
    void publish(MessageBroker broker, List<String> keys) {
        List<Item> items = keys.stream().map(this::next).toList();
        broker.publishAll(topic, items);
        confirmed.addAll(items);
    }

    /** Publishes that many messages on each of the keys {@code k0}, {@code k1} and so on, interleaved. */
    void publish(MessageBroker broker, int keys, int each) {
        publish(
                broker,
                IntStream.range(0, keys * each).mapToObj(i -> "k" + i % keys).toList());
    }

    /** Publishes one more on every key so far. Whatever a key has yet to repeat comes before its marker. */
    void publishMarkers(MessageBroker broker) {
        publish(broker, List.copyOf(counts.keySet()));
    }

    /** Publishes on fresh keys, which reach every partition, until something has come of it. */
    void publishUntil(MessageBroker broker, String what, BooleanSupplier done) {
        rig.await(what, () -> {
            publish(broker, rig.name("key"));
            return done.getAsBoolean();
        });
    }
}

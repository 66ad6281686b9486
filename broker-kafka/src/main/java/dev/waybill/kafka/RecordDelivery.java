package dev.waybill.kafka;

import static java.util.stream.Collectors.toSet;

import dev.waybill.Header;
import dev.waybill.Position;
import dev.waybill.spi.Delivery;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** A record, as the engine sees it. */
final class RecordDelivery implements Delivery {
    /** Stands in for a header's name, which Kafka decodes only when asked. */
    private static final int USUAL_HEADER_NAME = 12;

    private final ConsumerRecord<byte[], byte[]> record;
    private final byte @Nullable [] body; // Spares the handler's thread a cache miss on the record.
    private final org.apache.kafka.common.header.Header[] stored; // The record copies them at each asking.
    private final OffsetTracker tracker;
    private final int slot;
    /** Immutable, so a race only builds it twice. */
    private @Nullable List<Header> headers;

    RecordDelivery(ConsumerRecord<byte[], byte[]> record, OffsetTracker tracker, int slot) {
        this.record = record;
        this.body = record.value();
        this.stored = record.headers().toArray();
        this.tracker = tracker;
        this.slot = slot;
    }

    /** Settles them, on the thread that polls. One from an earlier ownership reaches only that one's tracker. */
    static void finish(List<Delivery> done) {
        for (Delivery each : done) {
            RecordDelivery delivery = (RecordDelivery) each;
            delivery.tracker.finish(delivery.slot, delivery.record.offset());
        }
    }

    /** Whether all of them were read under these ownerships, and none under an earlier one. */
    static boolean areFrom(Collection<Shard> shards, List<Delivery> deliveries) {
        Set<OffsetTracker> trackers =
                shards.stream().map(shard -> shard.tracker).collect(toSet());
        return deliveries.stream().allMatch(each -> trackers.contains(((RecordDelivery) each).tracker));
    }

    @Override
    public byte @Nullable [] key() {
        return record.key();
    }

    @Override
    public byte @Nullable [] body() {
        return body;
    }

    @Override
    public List<Header> headers() {
        List<Header> converted = headers;
        if (converted == null) {

            Header[] array = new Header[stored.length];
            for (int i = 0; i < stored.length; i++) {
                array[i] = new Header(stored[i].key(), stored[i].value());
            }
            converted = List.of(array);
            headers = converted;
        }
        return converted;
    }

    /** Decodes only the names that it passes, from the end. */
    @Override
    public @Nullable Header header(String name) {

        for (int i = stored.length - 1; i >= 0; i--) {
            if (name.equalsIgnoreCase(stored[i].key())) {
                return new Header(stored[i].key(), stored[i].value());
            }
        }
        return null;
    }

    @Override
    public boolean mayHave(String name, Predicate<byte[]> test) {
        for (var header : stored) {
            byte[] value = header.value();
            if (value != null && test.test(value) && name.equalsIgnoreCase(header.key())) {
                return true;
            }
        }
        return false;
    }

    @Override
    public int size() {
        int size = Math.max(0, record.serializedKeySize()) + Math.max(0, record.serializedValueSize());
        for (var header : stored) {
            byte[] value = header.value();
            size += HEADER_OVERHEAD + USUAL_HEADER_NAME + (value == null ? 0 : value.length);
        }
        return size;
    }

    @Override
    public int shard() {
        return record.partition();
    }

    @Override
    public Position position() {
        return new Position(record.partition(), record.offset());
    }

    @Override
    public long timestamp() {
        return record.timestamp();
    }
}

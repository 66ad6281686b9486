package dev.waybill.kafka;

import dev.waybill.Header;
import dev.waybill.spi.Parcel;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Turns one topic's parcels into records, and picks their partitions. Thread-safe. */
final class Records {
    private final String topic;
    private final Watch.Watched watched;
    private final Partitioner partitioner;
    private final Runs runs = new Runs();

    Records(String topic, Watch.Watched watched, Partitioner partitioner) {
        this.topic = topic;
        this.watched = watched;
        this.partitioner = partitioner;
    }

    ProducerRecord<byte[], byte[]> of(Parcel parcel) {
        byte[] key = parcel.key();
        // The topic may have grown, or been replaced by a smaller one, since the engine declared it.
        int partitions = watched.partitions();
        Integer partition = key == null
                ? Integer.valueOf(runs.partition(parcel.size(), parcel::partition) % partitions)
                : partitioner.partition(key, partitions);
        var record = new ProducerRecord<>(topic, partition, key, parcel.body());
        for (Header header : parcel.headers()) {
            record.headers().add(new SentHeader(header));
        }
        return record;
    }

    /** Kafka's own header class pays for two volatile writes. */
    private record SentHeader(Header header) implements org.apache.kafka.common.header.Header {
        @Override
        public String key() {
            return header.name();
        }

        @Override
        public byte @Nullable [] value() {
            return header.value();
        }
    }
}

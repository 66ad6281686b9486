package dev.waybill.kafka;

import static dev.waybill.kafka.Calls.retrying;

import dev.waybill.Position;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * One producer under the transactional id, until its first failure. It is used by one thread at a time, except for
 * {@link #close}, and throws Kafka's own exceptions.
 */
final class TransactionalProducer {
    private final Cluster cluster;
    private final Watch watch;
    private final Producer<byte[], byte[]> producer;
    private final Runnable onTopicDeleted;
    private final Map<String, Known> topics = new ConcurrentHashMap<>();

    /** What a member of a group commits. */
    record Offsets(Map<TopicPartition, OffsetAndMetadata> commits, ConsumerGroupMetadata member) {}

    /** Where a parcel is, if its transaction commits. */
    record Written(Parcel parcel, Future<RecordMetadata> place) {
        void report() {
            RecordMetadata stored = Calls.await(place);
            parcel.stored(new Position(stored.partition(), stored.offset()));
        }
    }

    private record Known(Watch.Watched watched, Records records) {}

    TransactionalProducer(Cluster cluster, Watch watch, Map<String, Object> settings, Runnable onTopicDeleted) {
        this.cluster = cluster;
        this.watch = watch;
        this.onTopicDeleted = onTopicDeleted;
        producer = cluster.newProducer(settings);
    }

    /** Takes the id, which ends any transaction that is open under it. */
    void init(Deadline deadline) {
        patiently(deadline, producer::initTransactions);
    }

    /**
     * Begins a transaction, and returns once the broker has all of it. Nothing is delivered without {@link #commit}.
     */
    List<Written> write(Map<Destination, List<Parcel>> sends, @Nullable Offsets offsets, Deadline deadline) {
        sends.keySet().forEach(topic -> know(topic.name(), deadline));
        producer.beginTransaction();
        // The offsets go first, so that a member which is refused leaves no aborted records.
        if (offsets != null) {
            offsets.commits().keySet().forEach(partition -> know(partition.topic(), deadline));
            patiently(deadline, () -> producer.sendOffsetsToTransaction(offsets.commits(), offsets.member()));
        }
        List<Written> written = new ArrayList<>();
        sends.forEach((topic, parcels) -> {
            Records records = know(topic.name(), deadline).records();
            parcels.forEach(parcel -> written.add(new Written(parcel, producer.send(records.of(parcel)))));
        });
        for (Written each : written) {
            if (!Calls.arrives(each.place(), deadline)) {
                throw new TimeoutException(Text.of(cluster.settings().sendTimeout()) + " have passed");
            }
            Calls.await(each.place());
        }
        return written;
    }

    void commit(Deadline deadline) {
        patiently(deadline, producer::commitTransaction);
    }

    /** Whether it knows a deleted topic, which its next look at the cluster may have the broker create. */
    boolean isOutdated() {
        return topics.values().stream().anyMatch(topic -> topic.watched().isDeleted());
    }

    /**
     * Aborts an open transaction if that is done within the grace. Otherwise the next producer, or the timeout, does.
     */
    void close(Duration grace) {
        topics.values().forEach(topic -> topic.watched().close());
        Faults.despiteInterrupt(() -> producer.close(grace));
    }

    private Known know(String topic, Deadline deadline) {
        Known known = topics.get(topic);
        if (known == null) {
            Watch.Watched watched = watch.add(cluster.describe(topic, AclOperation.DESCRIBE, deadline), onTopicDeleted);
            known = new Known(
                    watched, new Records(topic, watched, cluster.settings().partitioner()));
            topics.put(topic, known);
            retrying(deadline, TimeoutException.class, () -> producer.partitionsFor(topic));
        }
        return known;
    }

    /** Each call blocks only briefly, and takes up where it left off. */
    private static void patiently(Deadline deadline, Runnable call) {
        retrying(deadline, TimeoutException.class, () -> {
            call.run();
            return call;
        });
    }
}

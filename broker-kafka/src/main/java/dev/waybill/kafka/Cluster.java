package dev.waybill.kafka;

import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.waybill.StartAt;
import dev.waybill.Window;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** One transport's way to the cluster: blocking look-ups, and new clients. Thread-safe. */
final class Cluster implements AutoCloseable {
    /** How long a broker may take to hear of a topic that another already serves. */
    private static final Duration METADATA_LAG = Duration.ofMillis(500);

    private final ClientSettings settings;
    private final Faults faults;
    private final Admin admin;

    Cluster(ClientSettings settings) {
        this.settings = settings;
        faults = new Faults(settings.hosts());
        admin = faults.construct(() -> Admin.create(settings.admin()));
    }

    ClientSettings settings() {
        return settings;
    }

    Faults faults() {
        return faults;
    }

    Admin admin() {
        return admin;
    }

    Producer<byte[], byte[]> newProducer(TopicDescription topic, int topicLimit) {
        return faults.construct(() -> new KafkaProducer<>(
                settings.producer(topic.name(), topic.partitions().size(), topicLimit)));
    }

    Producer<byte[], byte[]> newLentProducer() {
        return faults.construct(() -> new KafkaProducer<>(settings.lentProducer()));
    }

    Consumer<byte[], byte[]> newConsumer(TopicDescription topic, @Nullable String group, Window window) {
        return faults.construct(() -> new KafkaConsumer<>(
                settings.consumer(topic.name(), topic.partitions().size(), group, window)));
    }

    /**
     * Runs one call of the port within the connect timeout. The other methods throw Kafka's own exceptions, and this
     * translates them.
     */
    <T> T call(String action, Function<Deadline, T> call) {
        try {
            return call.apply(new Deadline(settings.connectTimeout()));
        } catch (KafkaException e) {
            throw faults.translate(action, e);
        }
    }

    /** Waits for an answer, which the request's own timeout bounds. */
    static <T> T await(Future<T> answer) {
        try {
            return answer.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e.getCause());
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    TopicDescription describe(String topic, Deadline deadline) {
        var options =
                new DescribeTopicsOptions().includeAuthorizedOperations(true).timeoutMs(deadline.millisLeft());
        return requireNonNull(
                await(admin.describeTopics(List.of(topic), options).allTopicNames())
                        .get(topic));
    }

    /** Describes a topic that ought to exist, and throws {@code DENIED} unless this user has that right on it. */
    TopicDescription describe(String topic, AclOperation needed, Deadline deadline) {
        TopicDescription description = new Deadline(METADATA_LAG)
                .retrying(UnknownTopicOrPartitionException.class, () -> describe(topic, deadline));
        Set<AclOperation> rights = description.authorizedOperations();
        // A server that leaves out even Describe does not report rights.
        if (rights != null && rights.contains(AclOperation.DESCRIBE) && !rights.contains(needed)) {
            throw new TransportException(
                    Fault.DENIED,
                    "Kafka denies this user %s on the topic %s. Grant it the ACL.".formatted(needed, quote(topic)));
        }
        return description;
    }

    /** Where each partition is read from, to start there. */
    Map<TopicPartition, Long> offsets(Collection<TopicPartition> partitions, StartAt start, Deadline deadline) {
        Map<TopicPartition, Long> offsets = offsets(
                partitions, start.equals(StartAt.earliest()) ? OffsetSpec.earliest() : OffsetSpec.latest(), deadline);
        if (start instanceof StartAt.Time at) {
            // The ends come first, so that a message stored between the two look-ups is not skipped.
            offsets.putAll(offsets(partitions, OffsetSpec.forTimestamp(epochMillis(at.time())), deadline));
        }
        return offsets;
    }

    /** The group's commits, for those of the partitions that have one. */
    Map<TopicPartition, OffsetAndMetadata> commits(
            String group, Collection<TopicPartition> partitions, Deadline deadline) {
        var commits = new HashMap<>(await(admin.listConsumerGroupOffsets(
                        Map.of(group, new ListConsumerGroupOffsetsSpec().topicPartitions(partitions)),
                        new ListConsumerGroupOffsetsOptions().timeoutMs(deadline.millisLeft()))
                .partitionsToOffsetAndMetadata(group)));
        commits.values().removeIf(Objects::isNull);
        return commits;
    }

    static List<TopicPartition> partitions(TopicDescription topic) {
        return topic.partitions().stream()
                .map(info -> new TopicPartition(topic.name(), info.partition()))
                .toList();
    }

    @Override
    public void close() {
        Faults.despiteInterrupt(() -> admin.close(Duration.ZERO));
    }

    private Map<TopicPartition, Long> offsets(
            Collection<TopicPartition> partitions, OffsetSpec spec, Deadline deadline) {
        Map<TopicPartition, OffsetSpec> request =
                partitions.stream().collect(toMap(partition -> partition, partition -> spec));
        Map<TopicPartition, ListOffsetsResultInfo> answer = deadline.retrying(
                UnknownTopicOrPartitionException.class,
                () -> await(admin.listOffsets(
                                request,
                                new ListOffsetsOptions(IsolationLevel.READ_COMMITTED).timeoutMs(deadline.millisLeft()))
                        .all()));
        Map<TopicPartition, Long> offsets = new HashMap<>();
        answer.forEach((partition, info) -> {
            if (info.offset() >= 0) {
                offsets.put(partition, info.offset());
            }
        });
        return offsets;
    }

    /** Kafka gives negative times other meanings. */
    private static long epochMillis(Instant time) {
        if (time.isBefore(Instant.EPOCH)) {
            return 0;
        }
        return time.isAfter(Instant.ofEpochMilli(Long.MAX_VALUE)) ? Long.MAX_VALUE : time.toEpochMilli();
    }
}

package dev.waybill.kafka;

import static dev.waybill.kafka.Calls.millisLeft;
import static dev.waybill.kafka.Calls.retrying;
import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.waybill.StartAt;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.ReceiverSpec;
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
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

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

    Producer<byte[], byte[]> newProducer(Map<String, Object> config) {
        return faults.construct(() -> new KafkaProducer<>(config));
    }

    /** The purpose is the topic's name, if it is going to read the topic. */
    Consumer<byte[], byte[]> newConsumer(String purpose, TopicDescription topic, ReceiverSpec spec) {
        return faults.construct(() -> new KafkaConsumer<>(
                settings.consumer(purpose, topic.partitions().size(), spec)));
    }

    /**
     * Runs one call of the port within the connect timeout. The other methods throw Kafka's own exceptions, and this
     * translates them.
     */
    <T> T call(String action, Function<Deadline, T> call) {
        try {
            return call.apply(Deadline.after(settings.connectTimeout()));
        } catch (KafkaException e) {
            throw faults.translate(action, e);
        }
    }

    TopicDescription describe(String topic, Deadline deadline) {
        var options =
                new DescribeTopicsOptions().includeAuthorizedOperations(true).timeoutMs(millisLeft(deadline));
        return requireNonNull(
                Calls.await(admin.describeTopics(List.of(topic), options).allTopicNames())
                        .get(topic));
    }

    /** Describes a topic that ought to exist, and throws {@code DENIED} unless this user has that right on it. */
    TopicDescription describe(String topic, AclOperation needed, Deadline deadline) {
        TopicDescription description = retrying(
                Deadline.after(METADATA_LAG), UnknownTopicOrPartitionException.class, () -> describe(topic, deadline));
        if (!allows(description, needed)) {
            throw new TransportException(
                    Fault.DENIED,
                    "Kafka denies this user %s on the topic %s. Grant it the ACL.".formatted(needed, quote(topic)));
        }
        return description;
    }

    /** Whether this user may have that right on a topic that {@link #describe} returned. */
    static boolean allows(TopicDescription topic, AclOperation needed) {
        Set<AclOperation> rights = topic.authorizedOperations();
        // A server that leaves out even Describe does not report rights.
        return rights == null || !rights.contains(AclOperation.DESCRIBE) || rights.contains(needed);
    }

    /** Whether that very topic exists, and not just one of its name. */
    boolean stillHas(TopicDescription topic, Deadline deadline) {
        try {
            return describe(topic.name(), deadline).topicId().equals(topic.topicId());
        } catch (UnknownTopicOrPartitionException e) {
            return false;
        }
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
        return requireNonNull(commits(List.of(group), partitions, deadline).get(group));
    }

    /** The same for several groups at once. */
    Map<String, Map<TopicPartition, OffsetAndMetadata>> commits(
            List<String> groups, Collection<TopicPartition> partitions, Deadline deadline) {
        var spec = new ListConsumerGroupOffsetsSpec().topicPartitions(partitions);
        var answers = admin.listConsumerGroupOffsets(
                groups.stream().collect(toMap(group -> group, group -> spec)),
                new ListConsumerGroupOffsetsOptions().timeoutMs(millisLeft(deadline)));
        Map<String, Map<TopicPartition, OffsetAndMetadata>> all = new HashMap<>();
        for (String group : groups) {
            var commits = new HashMap<>(Calls.await(answers.partitionsToOffsetAndMetadata(group)));
            commits.values().removeIf(Objects::isNull);
            all.put(group, commits);
        }
        return all;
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
        Map<TopicPartition, ListOffsetsResultInfo> answer = retrying(
                deadline,
                UnknownTopicOrPartitionException.class,
                () -> Calls.await(admin.listOffsets(
                                request,
                                new ListOffsetsOptions(IsolationLevel.READ_COMMITTED).timeoutMs(millisLeft(deadline)))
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

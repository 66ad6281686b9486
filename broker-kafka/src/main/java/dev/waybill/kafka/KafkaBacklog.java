package dev.waybill.kafka;

import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.waybill.StartAt;
import dev.waybill.Window;
import dev.waybill.spi.Backlog;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.ReceiverSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.TimeoutException;

/** Looks at what a group has not acknowledged, from outside the group. */
final class KafkaBacklog implements Backlog {
    private static final Duration POLL = Duration.ofMillis(50);
    private static final long FETCH_BYTES = 32 << 20;

    private final Cluster cluster;
    private final Watch watch;

    KafkaBacklog(Cluster cluster, Watch watch) {
        this.cluster = cluster;
        this.watch = watch;
    }

    /** Gaps in the offsets count as messages, but dead letters have none. */
    @Override
    public long count(Destination topic, String group) {
        return cluster.call("count the topic " + quote(topic.name()), deadline -> {
            TopicDescription description = cluster.describe(topic.name(), AclOperation.DESCRIBE, deadline);
            Map<TopicPartition, Progress> progress = progress(description, group, deadline);
            long count = 0;
            for (var end : cluster.offsets(progress.keySet(), StartAt.latest(), deadline)
                    .entrySet()) {
                Progress partition = requireNonNull(progress.get(end.getKey()));
                count += partition.unfinished().count() + Math.max(0, end.getValue() - partition.end());
            }
            return count;
        });
    }

    @Override
    public List<Delivery> peek(Destination topic, String group, int max) {
        return cluster.call("read the topic " + quote(topic.name()), deadline -> {
            TopicDescription description = cluster.describe(topic.name(), AclOperation.READ, deadline);
            Map<TopicPartition, Progress> progress = progress(description, group, deadline);
            Map<TopicPartition, Long> ends = cluster.offsets(progress.keySet(), StartAt.latest(), deadline);
            ends.entrySet()
                    .removeIf(end -> requireNonNull(progress.get(end.getKey())).offset() >= end.getValue());
            if (ends.isEmpty()) {
                return List.of();
            }
            ReceiverSpec spec =
                    new ReceiverSpec(topic, null, StartAt.earliest(), new Window(Integer.MAX_VALUE, FETCH_BYTES));
            try (Reader reader = new Reader(cluster, watch, description, spec, new Unheeded())) {
                reader.consumer().assign(ends.keySet());
                ends.keySet().forEach(partition -> reader.add(partition, requireNonNull(progress.get(partition))));
                return read(reader, ends, max, deadline);
            }
        });
    }

    private static List<Delivery> read(Reader reader, Map<TopicPartition, Long> ends, int max, Deadline deadline) {
        List<Delivery> found = new ArrayList<>();
        while (found.size() < max
                && reader.shards().stream()
                        .anyMatch(shard -> shard.tracker.wanted() < requireNonNull(ends.get(shard.partition)))) {
            if (deadline.hasPassed()) {
                throw new TimeoutException("Read " + found.size() + " messages");
            }
            List<Delivery> polled = reader.poll(Set.of(), POLL);
            RecordDelivery.finish(polled);
            found.addAll(polled);
        }
        return found.stream().limit(max).toList();
    }

    /** The group's progress in each partition, with what the log no longer holds counted as finished. */
    private Map<TopicPartition, Progress> progress(TopicDescription topic, String group, Deadline deadline) {
        List<TopicPartition> partitions = Cluster.partitions(topic);
        Map<TopicPartition, OffsetAndMetadata> commits = cluster.commits(group, partitions, deadline);
        Map<TopicPartition, Progress> progress = new HashMap<>();
        cluster.offsets(partitions, StartAt.earliest(), deadline).forEach((partition, oldest) -> {
            OffsetTracker tracker =
                    new OffsetTracker(Progress.of(commits.getOrDefault(partition, new OffsetAndMetadata(0))));
            tracker.skipTo(oldest);
            progress.put(partition, tracker.progress());
        });
        return progress;
    }

    /** A look owns nothing, so it has nothing to give up. */
    private static final class Unheeded implements Ownership {
        @Override
        public void assigned(Set<Integer> shards) {}

        @Override
        public void revoking(Set<Integer> shards, Duration patience) {}

        @Override
        public void lost(Set<Integer> shards) {}

        @Override
        public void trimmed(String detail) {}
    }
}

package dev.waybill.kafka;

import static dev.waybill.kafka.Calls.millisLeft;
import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.waybill.Lag;
import dev.waybill.StartAt;
import dev.waybill.Window;
import dev.waybill.spi.Backlog;
import dev.waybill.spi.Catalog;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.ReceiverSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.DescribeProducersOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** Looks at what a group has not acknowledged, from outside the group. */
final class KafkaBacklog implements Backlog {
    private static final Duration POLL = Duration.ofMillis(50);
    private static final long FETCH_BYTES = 32 << 20;
    /** Past this, a few markers do not change what a lag says. */
    private static final long WORTH_READING = 10_000;

    private final Cluster cluster;
    private final Watch watch;

    KafkaBacklog(Cluster cluster, Watch watch) {
        this.cluster = cluster;
        this.watch = watch;
    }

    @Override
    public long count(Destination topic, String group) {
        return cluster.call("count the topic " + quote(topic.name()), deadline -> {
            TopicDescription description = cluster.describe(topic.name(), AclOperation.DESCRIBE, deadline);
            return waiting(topic, description, group, Long.MAX_VALUE, deadline)
                    .total()
                    .orElse(0);
        });
    }

    /** See {@link Catalog#lag}. */
    Lag lag(Destination topic, TopicDescription description, String group, Deadline deadline) {
        return waiting(topic, description, group, WORTH_READING, deadline);
    }

    @Override
    public List<Delivery> peek(Destination topic, String group, int max) {
        return cluster.call("read the topic " + quote(topic.name()), deadline -> {
            TopicDescription description = cluster.describe(topic.name(), AclOperation.READ, deadline);
            Map<TopicPartition, Progress> progress = progress(description, group, deadline);
            Map<TopicPartition, Long> ends = cluster.offsets(progress.keySet(), StartAt.latest(), deadline);
            List<Delivery> found = new ArrayList<>();
            read(topic, description, progress, ends, polled -> {
                found.addAll(polled);
                if (found.size() < max && polled.isEmpty() && deadline.hasPassed()) {
                    throw new TimeoutException("Read " + found.size() + " messages");
                }
                return found.size() < max;
            });
            return found.stream().limit(max).toList();
        });
    }

    /**
     * Counts by offsets. Transactions spend offsets on markers and aborted records, so a partition that has seen any is
     * read, if it has no more than that many offsets to read and for as long as there is time.
     */
    private Lag waiting(
            Destination topic, TopicDescription description, String group, long readable, Deadline deadline) {
        Map<TopicPartition, Progress> progress = progress(description, group, deadline);
        Map<TopicPartition, Long> ends = cluster.offsets(progress.keySet(), StartAt.latest(), deadline);
        Map<Integer, Long> counts = new HashMap<>();
        Map<TopicPartition, Long> toRead = new HashMap<>();
        ends.forEach((partition, end) -> {
            Progress from = requireNonNull(progress.get(partition));
            long offsets = from.unfinishedBelow(end);
            counts.put(partition.partition(), offsets);
            if (offsets > 0 && offsets <= readable && Cluster.allows(description, AclOperation.READ)) {
                toRead.put(partition, end);
            }
        });
        toRead.keySet().retainAll(transactional(toRead.keySet(), deadline));
        toRead.keySet().forEach(partition -> counts.put(partition.partition(), 0L));
        read(topic, description, progress, toRead, polled -> {
                    polled.forEach(delivery -> counts.merge(delivery.shard(), 1L, Long::sum));
                    return !deadline.hasPassed();
                })
                .forEach((partition, unread) -> counts.merge(partition, unread, Long::sum));
        return new Lag(counts);
    }

    /** Those that a transaction has ended on, as far as the broker remembers and tells. */
    private Set<TopicPartition> transactional(Set<TopicPartition> partitions, Deadline deadline) {
        var options = new DescribeProducersOptions().timeoutMs(millisLeft(deadline));
        try {
            return Calls.await(cluster.admin()
                            .describeProducers(partitions, options)
                            .all())
                    .entrySet()
                    .stream()
                    .filter(partition -> partition.getValue().activeProducers().stream()
                            .anyMatch(producer -> producer.coordinatorEpoch().isPresent()))
                    .map(Map.Entry::getKey)
                    .collect(toSet());
        } catch (UnsupportedVersionException e) {
            return Set.of();
        }
    }

    /**
     * Passes on what is unfinished below the ends, while more is wanted. Returns how many offsets are left in each
     * partition.
     */
    private Map<Integer, Long> read(
            Destination topic,
            TopicDescription description,
            Map<TopicPartition, Progress> progress,
            Map<TopicPartition, Long> ends,
            Predicate<List<Delivery>> wantsMore) {
        Map<Integer, Long> unread = new HashMap<>();
        ends.forEach((partition, end) -> unread.put(
                partition.partition(), requireNonNull(progress.get(partition)).unfinishedBelow(end)));
        if (unread.values().stream().allMatch(left -> left == 0)) {
            return unread;
        }
        ReceiverSpec spec =
                new ReceiverSpec(topic, null, StartAt.earliest(), new Window(Integer.MAX_VALUE, FETCH_BYTES));
        try (Reader reader = new Reader(cluster, watch, description, spec, new Unheeded())) {
            reader.consumer().assign(ends.keySet());
            ends.keySet().forEach(partition -> reader.add(partition, requireNonNull(progress.get(partition))));
            Set<Integer> finished = new HashSet<>();
            for (boolean more = true; more && finished.size() < ends.size(); ) {
                List<Delivery> polled = reader.poll(finished, POLL);
                RecordDelivery.finish(polled);
                for (Shard shard : reader.shards()) {
                    long left = shard.tracker.progress().unfinishedBelow(requireNonNull(ends.get(shard.partition)));
                    unread.put(shard.partition.partition(), left);
                    if (left == 0) {
                        finished.add(shard.partition.partition());
                    }
                }
                more = wantsMore.test(polled);
            }
        }
        return unread;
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

package dev.waybill.kafka;

import static dev.waybill.kafka.Calls.millisLeft;
import static dev.waybill.kafka.Calls.retrying;
import static dev.waybill.spi.Text.quote;

import dev.waybill.GroupDescription;
import dev.waybill.Lag;
import dev.waybill.Position;
import dev.waybill.StartAt;
import dev.waybill.TopicDescription.Partition;
import dev.waybill.spi.Catalog;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Seeker;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.admin.DeleteConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.DeleteRecordsOptions;
import org.apache.kafka.clients.admin.DeleteTopicsOptions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.errors.GroupSubscribedToTopicException;
import org.jspecify.annotations.Nullable;

/** What is on the cluster, and the operator's changes to it. */
final class KafkaCatalog implements Catalog, Seeker {
    private final Cluster cluster;
    private final Watch watch;
    private final Groups groups;
    private final Roster roster;
    private final KafkaBacklog backlog;
    private final Existence existence;

    KafkaCatalog(Cluster cluster, Watch watch, Groups groups, KafkaBacklog backlog) {
        this.cluster = cluster;
        this.watch = watch;
        this.groups = groups;
        this.backlog = backlog;
        roster = new Roster(cluster);
        existence = new Existence(cluster);
    }

    @Override
    public Set<String> topics() {
        return cluster.call("list the topics", existence::all);
    }

    @Override
    public Set<String> existing(Set<Destination> topics) {
        List<String> names = topics.stream().map(Destination::name).toList();
        return cluster.call("look for topics", deadline -> existence.among(names, deadline));
    }

    @Override
    public List<Partition> partitions(Destination topic) {
        return on(topic, "describe", (description, deadline) -> {
            // A partition without a leader would never answer, and that is when its description is most wanted.
            List<TopicPartition> led = description.partitions().stream()
                    .filter(info -> leader(info).isPresent())
                    .map(info -> new TopicPartition(topic.name(), info.partition()))
                    .toList();
            Map<TopicPartition, Long> starts = cluster.offsets(led, StartAt.earliest(), deadline);
            Map<TopicPartition, Long> ends = cluster.offsets(led, StartAt.latest(), deadline);
            return description.partitions().stream()
                    .map(info -> {
                        TopicPartition partition = new TopicPartition(topic.name(), info.partition());
                        OptionalLong end = optional(ends.get(partition));
                        return new Partition(
                                info.partition(),
                                optional(starts.get(partition)),
                                end,
                                end,
                                leader(info),
                                info.replicas().stream().map(Node::idString).toList(),
                                info.isr().stream().map(Node::idString).toList());
                    })
                    .toList();
        });
    }

    @Override
    public List<GroupDescription> groups(Destination topic) {
        return on(topic, "list the groups of", roster::groups);
    }

    @Override
    public Lag lag(Destination topic, String group) {
        return on(topic, "measure the lag of the group %s on".formatted(quote(group)), (description, deadline) -> {
            roster.requireKnown(description, group, deadline);
            return backlog.lag(topic, description, group, deadline);
        });
    }

    /** Kafka itself forgets a group that has neither members nor offsets. */
    @Override
    public void deleteGroup(Destination topic, String group) {
        on(topic, "remove the group %s from".formatted(quote(group)), (description, deadline) -> {
            roster.requireKnown(description, group, deadline);
            // Until a rebalance ends, Kafka counts a member that has left as subscribed.
            return retrying(deadline, GroupSubscribedToTopicException.class, () -> {
                roster.requireStopped(topic.name(), group, deadline);
                return Calls.await(cluster.admin()
                        .deleteConsumerGroupOffsets(
                                group,
                                Set.copyOf(Cluster.partitions(description)),
                                new DeleteConsumerGroupOffsetsOptions().timeoutMs(millisLeft(deadline)))
                        .all());
            });
        });
    }

    /** Kafka removes the groups' offsets with the topic. */
    @Override
    public void deleteTopic(Destination topic) {
        on(topic, "delete", (description, deadline) -> {
            List<String> name = List.of(topic.name());
            Calls.await(cluster.admin()
                    .deleteTopics(name, new DeleteTopicsOptions().timeoutMs(millisLeft(deadline)))
                    .all());
            watch.deleted(description);
            while (cluster.stillHas(description, deadline)) {
                Calls.pause();
            }
            return name;
        });
    }

    @Override
    public void deleteRecords(Destination topic, Position before) {
        on(topic, "delete records of", (description, deadline) -> {
            Map<TopicPartition, RecordsToDelete> request = new HashMap<>();
            within(description, List.of(before), deadline)
                    .forEach((partition, offset) -> request.put(partition, RecordsToDelete.beforeOffset(offset)));
            return Calls.await(cluster.admin()
                    .deleteRecords(request, new DeleteRecordsOptions().timeoutMs(millisLeft(deadline)))
                    .all());
        });
    }

    @Override
    public void seek(Destination topic, String group, StartAt to) {
        move(topic, group, (description, deadline) -> cluster.offsets(Cluster.partitions(description), to, deadline));
    }

    @Override
    public void seek(Destination topic, String group, List<Position> to) {
        move(topic, group, (description, deadline) -> within(description, to, deadline));
    }

    private void move(Destination topic, String group, Step<Map<TopicPartition, Long>> place) {
        on(topic, "move the group %s on".formatted(quote(group)), (description, deadline) -> {
            Map<TopicPartition, Long> offsets = place.take(description, deadline);
            // Kafka guards only a group as a whole, and a member would overwrite the commit.
            BooleanSupplier isStopped = () -> {
                roster.requireStopped(topic.name(), group, deadline);
                return true;
            };
            groups.commit(description, group, offsets, isStopped, deadline);
            return offsets;
        });
    }

    /** Each position, or the nearer end of its partition. */
    private Map<TopicPartition, Long> within(TopicDescription topic, List<Position> positions, Deadline deadline) {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        positions.forEach(at -> offsets.put(new TopicPartition(topic.name(), at.partition()), at.offset()));
        cluster.offsets(offsets.keySet(), StartAt.latest(), deadline)
                .forEach((partition, end) -> offsets.merge(partition, end, Math::min));
        cluster.offsets(offsets.keySet(), StartAt.earliest(), deadline)
                .forEach((partition, start) -> offsets.merge(partition, start, Math::max));
        return offsets;
    }

    private <T> T on(Destination topic, String action, Step<T> step) {
        return cluster.call(
                action + " the topic " + quote(topic.name()),
                deadline -> step.take(cluster.describe(topic.name(), deadline), deadline));
    }

    private static Optional<String> leader(TopicPartitionInfo partition) {
        return Optional.ofNullable(partition.leader())
                .filter(node -> !node.isEmpty())
                .map(Node::idString);
    }

    private static OptionalLong optional(@Nullable Long offset) {
        return offset == null ? OptionalLong.empty() : OptionalLong.of(offset);
    }

    private interface Step<T> {
        T take(TopicDescription topic, Deadline deadline);
    }
}

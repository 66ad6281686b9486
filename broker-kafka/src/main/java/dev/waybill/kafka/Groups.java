package dev.waybill.kafka;

import static dev.waybill.kafka.Calls.millisLeft;
import static dev.waybill.kafka.Calls.retrying;
import static dev.waybill.spi.Text.quote;

import dev.waybill.StartAt;
import dev.waybill.Window;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.ReceiverSpec;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.admin.AlterConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.StaleMemberEpochException;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Commits a group's offsets on a topic where it is not running: to fix its start, or to move it. */
final class Groups {
    /** Starts the purpose of a member that joins only to commit. */
    static final String VISITOR = "offsets:";

    private static final Duration JOIN_POLL = Duration.ofMillis(20);
    private static final Window NOTHING = new Window(1, 1);

    private final Cluster cluster;

    Groups(Cluster cluster) {
        this.cluster = cluster;
    }

    /** See {@link Transport#declareGroup}. */
    void declare(String topic, String group, StartAt start, Deadline deadline) {
        TopicDescription description = cluster.describe(topic, AclOperation.READ, deadline);
        List<TopicPartition> partitions = Cluster.partitions(description);
        // One commit shows that the group is not new. Its other partitions were added since, and start at the
        // beginning.
        BooleanSupplier isNew =
                () -> cluster.commits(group, partitions, deadline).isEmpty();
        if (!isNew.getAsBoolean()) {
            return;
        }
        // The offsets are found before the last look at the group. So if this overwrites a rival's declaration, it
        // skips nothing published after that one returned; and once the rival has joined, Kafka refuses the commit.
        commit(description, group, cluster.offsets(partitions, start, deadline), isNew, deadline);
    }

    /** Commits, with no metadata, if that is still wanted just before. */
    void commit(
            TopicDescription topic,
            String group,
            Map<TopicPartition, Long> places,
            BooleanSupplier isWanted,
            Deadline deadline) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        places.forEach((partition, offset) -> offsets.put(partition, new OffsetAndMetadata(offset)));
        try {
            retrying(
                    deadline,
                    UnknownTopicOrPartitionException.class,
                    () -> isWanted.getAsBoolean() && commitFromOutside(group, offsets, deadline));
        } catch (UnknownMemberIdException | StaleMemberEpochException | RebalanceInProgressException hasMembers) {
            if (isWanted.getAsBoolean()) {
                commitAsMember(topic, group, offsets, isWanted, deadline);
            }
        }
    }

    private boolean commitFromOutside(String group, Map<TopicPartition, OffsetAndMetadata> offsets, Deadline deadline) {
        var options = new AlterConsumerGroupOffsetsOptions().timeoutMs(millisLeft(deadline));
        Calls.await(cluster.admin()
                .alterConsumerGroupOffsets(group, offsets, options)
                .all());
        return true;
    }

    /** A group that is running, on another topic, takes commits from members only. So this joins for a moment. */
    private void commitAsMember(
            TopicDescription topic,
            String group,
            Map<TopicPartition, OffsetAndMetadata> offsets,
            BooleanSupplier isWanted,
            Deadline deadline) {
        Destination destination = new Destination(
                topic.name(), Kind.TOPIC, false, topic.partitions().size());
        ReceiverSpec spec = new ReceiverSpec(destination, group, StartAt.earliest(), NOTHING);
        Consumer<byte[], byte[]> member = cluster.newConsumer(VISITOR + topic.name(), topic, spec);
        AtomicBoolean done = new AtomicBoolean();
        try {
            member.subscribe(List.of(topic.name()), new ConsumerRebalanceListener() {
                // No rebalance can complete while this runs, so the commit is not refused for one.
                @Override
                public void onPartitionsAssigned(Collection<TopicPartition> assigned) {
                    member.pause(assigned);
                    assigned.forEach(partition -> member.seek(partition, 0));
                    if (isWanted.getAsBoolean()) {
                        member.commitSync(offsets, deadline.left());
                    }
                    done.set(true);
                }

                @Override
                public void onPartitionsRevoked(Collection<TopicPartition> revoked) {}
            });
            while (!done.get()) {
                if (deadline.hasPassed()) {
                    throw new TransportException(
                            Fault.UNAVAILABLE,
                            "Could not commit offsets of the topic %s for the group %s: it runs on another topic, and is still rebalancing. Try again, or raise connectTimeout."
                                    .formatted(quote(topic.name()), quote(group)));
                }
                member.poll(JOIN_POLL);
            }
        } finally {
            Reader.close(member);
        }
    }
}

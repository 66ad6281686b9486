package dev.waybill.kafka;

import static dev.waybill.kafka.Calls.millisLeft;
import static dev.waybill.spi.Text.quote;

import dev.waybill.GroupDescription;
import dev.waybill.GroupDescription.State;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.DescribeConsumerGroupsOptions;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListGroupsOptions;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.errors.GroupIdNotFoundException;

/**
 * Which groups a topic has, and which of them run on it. To Kafka a group is one thing, whatever its topics; here it is
 * on each topic where it has a commit, and runs where it has a member.
 */
final class Roster {
    private final Cluster cluster;

    Roster(Cluster cluster) {
        this.cluster = cluster;
    }

    List<GroupDescription> groups(TopicDescription topic, Deadline deadline) {
        var listing = ListGroupsOptions.forConsumerGroups().timeoutMs(millisLeft(deadline));
        List<String> all = Calls.await(cluster.admin().listGroups(listing).all()).stream()
                .map(GroupListing::groupId)
                .distinct()
                .toList();
        var commits = cluster.commits(all, Cluster.partitions(topic), deadline);
        commits.values().removeIf(Map::isEmpty);
        List<GroupDescription> groups = new ArrayList<>();
        members(topic.name(), commits.keySet(), deadline)
                .forEach((group, count) -> groups.add(new GroupDescription(
                        topic.name(), group, count > 0 ? State.RUNNING : State.STOPPED, OptionalInt.of(count))));
        return groups;
    }

    void requireKnown(TopicDescription topic, String group, Deadline deadline) {
        if (cluster.commits(group, Cluster.partitions(topic), deadline).isEmpty()) {
            throw new TransportException(
                    Fault.MISSING, "The topic %s has no group %s.".formatted(quote(topic.name()), quote(group)));
        }
    }

    void requireStopped(String topic, String group, Deadline deadline) {
        if (members(topic, List.of(group), deadline).getOrDefault(group, 0) > 0) {
            throw new TransportException(
                    Fault.REFUSED,
                    "The group %s is running on the topic %s. Stop its instances first."
                            .formatted(quote(group), quote(topic)));
        }
    }

    private Map<String, Integer> members(String topic, Collection<String> groups, Deadline deadline) {
        Map<String, Integer> counts = new TreeMap<>();
        cluster.admin()
                .describeConsumerGroups(groups, new DescribeConsumerGroupsOptions().timeoutMs(millisLeft(deadline)))
                .describedGroups()
                .forEach((name, answer) -> {
                    try {
                        ConsumerGroupDescription group = Calls.await(answer);
                        counts.put(name, (int) group.members().stream()
                                .filter(member -> reads(topic, member, group))
                                .count());
                    } catch (GroupIdNotFoundException gone) {
                        // It is left out.
                    }
                });
        return counts;
    }

    /**
     * Kafka does not say what a member subscribes to, nor during a rebalance what it owns. Waybill's members have their
     * topic in their client id, and any other is given the benefit of the doubt.
     */
    private static boolean reads(String topic, MemberDescription member, ConsumerGroupDescription group) {
        Optional<String> purpose = ClientSettings.purposeOf(member.clientId());
        boolean owns = member.assignment().topicPartitions().stream()
                .anyMatch(partition -> partition.topic().equals(topic));
        // Another client's id may only look like ours, so what it owns counts too.
        return purpose.map(named -> named.equals(topic) || (owns && !named.startsWith(Groups.VISITOR)))
                .orElse(owns || group.groupState() != GroupState.STABLE);
    }
}

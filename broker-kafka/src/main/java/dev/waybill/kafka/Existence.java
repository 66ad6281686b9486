package dev.waybill.kafka;

import static dev.waybill.kafka.Calls.millisLeft;

import dev.waybill.spi.Deadline;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Says which topics exist, cheaply enough to be asked every second. It asks by name, which costs the same on a cluster
 * of any size. But a broker logs each name that it denies, so those are looked for in the list of all visible topics,
 * now and then. Thread-safe.
 */
final class Existence {
    private static final Duration RELISTING = Duration.ofSeconds(10);

    private final Cluster cluster;
    private final Set<String> hidden = ConcurrentHashMap.newKeySet();
    private volatile Deadline relist = Deadline.after(RELISTING);

    Existence(Cluster cluster) {
        this.cluster = cluster;
    }

    Set<String> all(Deadline deadline) {
        return Calls.await(cluster.admin()
                .listTopics(new ListTopicsOptions().timeoutMs(millisLeft(deadline)))
                .names());
    }

    Set<String> among(Collection<String> names, Deadline deadline) {
        if (!hidden.isEmpty() && relist.hasPassed()) {
            relist = Deadline.after(RELISTING);
            hidden.removeAll(all(deadline));
        }
        List<String> asked =
                names.stream().filter(name -> !hidden.contains(name)).toList();
        Set<String> found = new HashSet<>();
        if (asked.isEmpty()) {
            return found;
        }
        cluster.admin()
                .describeTopics(asked, new DescribeTopicsOptions().timeoutMs(millisLeft(deadline)))
                .topicNameValues()
                .forEach((name, answer) -> {
                    try {
                        found.add(Calls.await(answer).name());
                    } catch (AuthorizationException denied) {
                        hidden.add(name);
                    } catch (UnknownTopicOrPartitionException | InvalidTopicException absent) {
                        // It is left out.
                    }
                });
        return found;
    }
}

package dev.waybill.kafka;

import static dev.waybill.kafka.Calls.millisLeft;
import static dev.waybill.kafka.Calls.retrying;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.waybill.StartAt;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Frame;
import dev.waybill.spi.Layout;
import dev.waybill.spi.Layout.Keying;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Finds and creates topics, and reads their layout. */
final class Topics {
    static final int USUAL_REPLICAS = 3;

    /**
     * It only matters to compaction, managed Kafkas allow it, and both values are its default of a day to the second.
     */
    private static final String KEYING = "delete.retention.ms";

    private static final String KEYED = "86400001";
    private static final String UNKEYED = "86400002";

    private static final String LIMIT = "max.message.bytes";
    private static final int DEFAULT_LIMIT = 1024 * 1024;
    /** The most that a batch of one record adds to its {@link Frame#size()}. */
    private static final int BATCH_OVERHEAD = 128;

    private static final int DEAD_LETTER_HEADERS = 16 * 1024;
    private static final String TRANSIENT_RETENTION_MS = "600000";
    /** Kafka frees space a segment at a time. This is the smallest that managed Kafkas commonly allow. */
    private static final int SMALL_SEGMENT_BYTES = 50 * 1024 * 1024;

    private final Cluster cluster;

    Topics(Cluster cluster) {
        this.cluster = cluster;
    }

    /** See {@link Transport#declare}. */
    Layout declare(Destination topic, boolean create, Deadline deadline) {
        TopicDescription description;
        try {
            description = cluster.describe(topic.name(), deadline);
        } catch (UnknownTopicOrPartitionException absent) {
            if (!create) {
                throw absent;
            }
            create(topic, cluster.settings().replicationFactor().orElse(USUAL_REPLICAS), deadline);
            description = retrying(
                    deadline, UnknownTopicOrPartitionException.class, () -> cluster.describe(topic.name(), deadline));
            // This returns once every partition's leader serves it.
            cluster.offsets(Cluster.partitions(description), StartAt.latest(), deadline);
        }
        Map<String, String> config = config(topic.name(), deadline);
        Keying keying = switch (config.getOrDefault(KEYING, "")) {
            case KEYED -> Keying.KEYED;
            case UNKEYED -> Keying.UNKEYED;
            default -> Keying.ADOPTED;
        };
        int sendable = cluster.settings().maxRequestBytes() - (isKeptUntilSettled(topic) ? 0 : DEAD_LETTER_HEADERS);
        return new Layout(keying, description.partitions().size(), Math.min(limit(config), sendable) - BATCH_OVERHEAD);
    }

    /** The largest batch that the topic takes. */
    int limit(String topic, Deadline deadline) {
        return limit(config(topic, deadline));
    }

    /** Whether its messages never expire, and are removed when its only group has acknowledged them. */
    static boolean isKeptUntilSettled(Destination topic) {
        return topic.kind() == Kind.DEAD_LETTERS || topic.kind() == Kind.REDELIVERIES;
    }

    private static int limit(Map<String, String> config) {
        String limit = config.get(LIMIT);
        return limit == null ? DEFAULT_LIMIT : Integer.parseInt(limit);
    }

    /** Empty if this user may not read it. */
    private Map<String, String> config(String topic, Deadline deadline) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        try {
            Map<ConfigResource, Config> answer = retrying(
                    deadline,
                    UnknownTopicOrPartitionException.class,
                    () -> Calls.await(cluster.admin()
                            .describeConfigs(
                                    List.of(resource), new DescribeConfigsOptions().timeoutMs(millisLeft(deadline)))
                            .all()));
            return requireNonNull(answer.get(resource)).entries().stream()
                    .filter(entry -> entry.value() != null)
                    .collect(toMap(ConfigEntry::name, ConfigEntry::value));
        } catch (AuthorizationException denied) {
            return Map.of();
        }
    }

    private void create(Destination topic, int replicas, Deadline deadline) {
        NewTopic request = new NewTopic(topic.name(), topic.partitions(), (short) replicas)
                .configs(configFor(topic, replicas, cluster.settings()));
        try {
            Calls.await(cluster.admin()
                    .createTopics(List.of(request), new CreateTopicsOptions().timeoutMs(millisLeft(deadline)))
                    .all());
        } catch (TopicExistsException raced) {
            // Another process was first, and its layout stands.
        } catch (InvalidReplicationFactorException tooFewBrokers) {
            // The controller is asked, rather than the live brokers counted, since one of them may be restarting.
            if (cluster.settings().replicationFactor().isPresent() || replicas == 1) {
                throw tooFewBrokers;
            }
            create(topic, replicas - 1, deadline);
        } catch (InvalidTopicException e) {
            if (String.valueOf(e.getMessage()).contains("collides")) {
                throw new TransportException(
                        Fault.REFUSED,
                        "Kafka takes '.' and '_' in topic names for the same. %s. Rename one of them."
                                .formatted(e.getMessage()),
                        e);
            }
            throw e;
        }
    }

    /** What a topic is created with. */
    static Map<String, String> configFor(Destination topic, int replicas, ClientSettings settings) {
        Map<String, String> config = new HashMap<>();
        config.put(KEYING, topic.keyed() ? KEYED : UNKEYED);
        // On a cluster that compacts by default, a key's later message would remove its earlier ones.
        config.put("cleanup.policy", "delete");
        if (replicas >= USUAL_REPLICAS) {
            config.put("min.insync.replicas", "2");
        }
        if (topic.kind() != Kind.TOPIC) {
            int limit = settings.maxRequestBytes();
            config.put("segment.bytes", Integer.toString(Math.max(SMALL_SEGMENT_BYTES, limit)));
            config.putAll(
                    isKeptUntilSettled(topic)
                            ? Map.of("retention.ms", "-1", "retention.bytes", "-1", LIMIT, Integer.toString(limit))
                            : Map.of("retention.ms", TRANSIENT_RETENTION_MS));
        }
        return config;
    }
}

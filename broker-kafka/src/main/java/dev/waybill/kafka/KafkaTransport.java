package dev.waybill.kafka;

import static dev.waybill.spi.Text.quote;

import dev.waybill.StartAt;
import dev.waybill.spi.Backlog;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Layout;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.Receiver;
import dev.waybill.spi.ReceiverSpec;
import dev.waybill.spi.Sender;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import dev.waybill.spi.TransportSettings;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.acl.AclOperation;
import org.jspecify.annotations.Nullable;

/** The port on Kafka. It owns the admin client and the senders; each receiver is closed by its own thread. */
final class KafkaTransport implements Transport {
    private static final int MAX_NAME_LENGTH = 249;
    private static final Duration PING_TIMEOUT = Duration.ofSeconds(3);

    private final Cluster cluster;
    private final Topics topics;
    private final Groups groups;
    private final Watch watch;
    private final Set<KafkaSender> senders = ConcurrentHashMap.newKeySet();
    private @Nullable Producer<byte[], byte[]> lentProducer;
    private volatile boolean closed;

    private KafkaTransport(TransportSettings settings) {
        OptionalLong replicationFactor = settings.number(Topics.REPLICATION_FACTOR, 1, Short.MAX_VALUE);
        cluster = new Cluster(new ClientSettings(settings));
        topics = new Topics(cluster, replicationFactor);
        groups = new Groups(cluster);
        watch = new Watch(cluster.admin(), settings.name());
    }

    static KafkaTransport open(TransportSettings settings) {
        KafkaTransport transport = new KafkaTransport(settings);
        try {
            transport.reach("connect", settings.connectTimeout());
            return transport;
        } catch (RuntimeException e) {
            transport.close();
            throw e;
        }
    }

    @Override
    public String brokerName() {
        return "Kafka";
    }

    @Override
    public int maxNameLength() {
        return MAX_NAME_LENGTH;
    }

    @Override
    public Layout declare(Destination topic, boolean create) {
        return cluster.call(
                (create ? "find or create" : "find") + " the topic " + quote(topic.name()),
                deadline -> topics.declare(topic, create, deadline));
    }

    /** A group is no resource on Kafka, so {@code create} does not matter. */
    @Override
    public void declareGroup(Destination topic, String group, StartAt start, boolean create) {
        cluster.call("declare the group %s on the topic %s".formatted(quote(group), quote(topic.name())), deadline -> {
            groups.declare(topic.name(), group, start, deadline);
            return group;
        });
    }

    @Override
    public Sender sender(Destination topic) {
        KafkaSender sender = cluster.call(KafkaSender.action(topic.name()), deadline -> {
            TopicDescription description = cluster.describe(topic.name(), AclOperation.WRITE, deadline);
            return KafkaSender.open(cluster, watch, description, topics.limit(topic.name(), deadline), deadline);
        });
        senders.removeIf(KafkaSender::isClosed);
        senders.add(sender);
        if (closed) {
            sender.abandon();
        }
        return sender;
    }

    @Override
    public Receiver receiver(ReceiverSpec spec, Ownership ownership) {
        return cluster.call("read the topic " + quote(spec.topic().name()), deadline -> {
            TopicDescription topic = cluster.describe(spec.topic().name(), AclOperation.READ, deadline);
            String group = spec.group();
            return group == null
                    ? new PrivateReceiver(cluster, watch, topic, spec, ownership, deadline)
                    : new GroupReceiver(cluster, watch, topic, spec, group, ownership);
        });
    }

    @Override
    public void ping() {
        reach("reach the broker", PING_TIMEOUT);
    }

    @Override
    public <C> Optional<C> unwrap(Class<C> type) {
        if (type == Backlog.class) {
            return Optional.of(type.cast(new KafkaBacklog(cluster, watch)));
        }
        if (type == Producer.class || type == KafkaProducer.class) {
            return Optional.of(type.cast(lentProducer()));
        }
        return Optional.of(cluster.admin()).filter(type::isInstance).map(type::cast);
    }

    @Override
    public synchronized void close() {
        closed = true;
        watch.close();
        senders.forEach(KafkaSender::abandon);
        Producer<byte[], byte[]> lent = lentProducer;
        if (lent != null) {
            Faults.despiteInterrupt(() -> lent.close(KafkaSender.CLOSE_GRACE));
        }
        cluster.close();
    }

    /** The application gets a producer of its own, since a sender's is closed when a send fails. */
    private synchronized Producer<byte[], byte[]> lentProducer() {
        if (closed) {
            throw new TransportException(Fault.UNAVAILABLE, "The connection to Kafka is closed.");
        }
        if (lentProducer == null) {
            lentProducer = cluster.newLentProducer();
        }
        return lentProducer;
    }

    private void reach(String action, Duration timeout) {
        var options = new DescribeClusterOptions().timeoutMs(new Deadline(timeout).millisLeft());
        cluster.call(
                action,
                deadline ->
                        Cluster.await(cluster.admin().describeCluster(options).nodes()));
    }
}

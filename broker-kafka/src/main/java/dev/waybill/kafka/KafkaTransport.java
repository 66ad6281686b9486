package dev.waybill.kafka;

import static dev.waybill.kafka.Calls.millisLeft;
import static dev.waybill.spi.Text.quote;

import dev.waybill.StartAt;
import dev.waybill.spi.Deadline;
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
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.acl.AclOperation;
import org.jspecify.annotations.Nullable;

/** The port on Kafka. It owns the admin client and the senders; each receiver is closed by its own thread. */
final class KafkaTransport implements Transport, KafkaTraits {
    private static final Duration PING_TIMEOUT = Duration.ofSeconds(3);

    private final Cluster cluster;
    private final Topics topics;
    private final Groups groups;
    private final Watch watch;
    private final KafkaTransactions transactions;
    /** What {@link #unwrap} gives out. */
    private final List<Object> abilities;

    private final Set<KafkaSender> senders = ConcurrentHashMap.newKeySet();
    private @Nullable Producer<byte[], byte[]> lentProducer;
    private volatile boolean closed;

    private KafkaTransport(TransportSettings settings) {
        cluster = new Cluster(new ClientSettings(settings));
        topics = new Topics(cluster);
        groups = new Groups(cluster);
        watch = new Watch(cluster);
        transactions = new KafkaTransactions(cluster, watch, topics);
        KafkaBacklog backlog = new KafkaBacklog(cluster, watch);
        abilities = List.of(cluster.admin(), backlog, transactions, new KafkaCatalog(cluster, watch, groups, backlog));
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
        KafkaSender sender = cluster.call(Channel.action(topic.name()), deadline -> {
            TopicDescription description = cluster.describe(topic.name(), AclOperation.WRITE, deadline);
            return new KafkaSender(cluster, watch, description, topics.limit(topic.name(), deadline), deadline);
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
                    : new GroupReceiver(cluster, watch, transactions, topic, spec, group, ownership);
        });
    }

    @Override
    public void ping() {
        reach("reach the broker", PING_TIMEOUT);
    }

    @Override
    public <C> Optional<C> unwrap(Class<C> type) {
        if (type == Producer.class || type == KafkaProducer.class) {
            return Optional.of(type.cast(lentProducer()));
        }
        return abilities.stream().filter(type::isInstance).map(type::cast).findFirst();
    }

    @Override
    public synchronized void close() {
        closed = true;
        watch.close();
        senders.forEach(KafkaSender::abandon);
        transactions.close();
        Producer<byte[], byte[]> lent = lentProducer;
        if (lent != null) {
            Faults.despiteInterrupt(() -> lent.close(Channel.CLOSE_GRACE));
        }
        cluster.close();
    }

    /** The application gets a producer of its own, since a sender's is closed when a send fails. */
    private synchronized Producer<byte[], byte[]> lentProducer() {
        if (closed) {
            throw new TransportException(Fault.UNAVAILABLE, "The connection to Kafka is closed.");
        }
        if (lentProducer == null) {
            lentProducer = cluster.newProducer(cluster.settings().lentProducer());
        }
        return lentProducer;
    }

    private void reach(String action, Duration timeout) {
        var options = new DescribeClusterOptions().timeoutMs(millisLeft(Deadline.after(timeout)));
        cluster.call(
                action,
                deadline -> Calls.await(cluster.admin().describeCluster(options).nodes()));
    }
}

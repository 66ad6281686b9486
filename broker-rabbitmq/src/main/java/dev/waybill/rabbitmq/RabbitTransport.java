package dev.waybill.rabbitmq;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.waybill.StartAt;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Layout;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.Receiver;
import dev.waybill.spi.ReceiverSpec;
import dev.waybill.spi.Sender;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportSettings;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/**
 * The port on RabbitMQ. Publishing has a connection of its own, since an alarm stops the server reading from one that
 * publishes, and only consumers can clear the alarm.
 */
final class RabbitTransport implements Transport, RabbitTraits {
    static final String BROKER = "RabbitMQ";

    private final Duration sendTimeout;
    private final Link sending;
    private final Link receiving;
    private final Topics topics;
    private final Groups groups;
    private final ScratchQueues scratch;
    private final QuorumQueues quorum;
    private final Register register;
    private final RabbitCatalog catalog;
    private final ExecutorService writer = Executors.newSingleThreadExecutor(Threads.named("writer"));
    private final Set<RabbitSender> senders = ConcurrentHashMap.newKeySet();

    private RabbitTransport(TransportSettings settings) {
        ConnectionFactory factory = ClientSettings.factory(settings);
        sendTimeout = settings.sendTimeout();
        sending = new Link(factory, settings, "sending");
        receiving = new Link(factory, settings, "receiving");
        scratch = new ScratchQueues(receiving);
        quorum = new QuorumQueues(receiving, scratch);
        register = new Register(new CatalogQueue(receiving, sending, quorum, settings.provision()), sending);
        topics = new Topics(receiving, quorum, register, settings);
        groups = new Groups(receiving, topics, quorum, register, settings);
        catalog = new RabbitCatalog(receiving, topics, groups, quorum, scratch, register);
    }

    static RabbitTransport open(TransportSettings settings) {
        RabbitTransport transport = new RabbitTransport(settings);
        try {
            transport.receiving.await(transport.receiving.deadline());
            return transport;
        } catch (RuntimeException e) {
            transport.close();
            throw e;
        }
    }

    @Override
    public Layout declare(Destination topic, boolean create) {
        return topics.declare(topic, create);
    }

    @Override
    public void declareGroup(Destination topic, String group, StartAt start, boolean create) {
        groups.declare(topic, group, start, create);
    }

    @Override
    public Sender sender(Destination topic) {
        Audience audience = topic.kind() == Kind.TOPIC ? new Audience(receiving, topic) : null;
        RabbitSender sender = new RabbitSender(sending, writer, topic, topics.layout(topic), audience, sendTimeout);
        senders.removeIf(RabbitSender::isBroken);
        senders.add(sender);
        return sender;
    }

    @Override
    public Receiver receiver(ReceiverSpec spec, Ownership ownership) {
        RabbitReceiver receiver = unopened(spec, ownership);
        try {
            receiver.open();
            return receiver;
        } catch (RuntimeException e) {
            receiver.close();
            throw e;
        }
    }

    private RabbitReceiver unopened(ReceiverSpec spec, Ownership ownership) {
        Destination topic = spec.topic();
        String group = spec.group();
        if (group == null) {
            return new PrivateReceiver(receiving, groups, spec, ownership, topics.layout(topic));
        }
        if (topic.kind() == Kind.DEAD_LETTERS) {
            return new LetterReceiver(receiving, groups, spec, ownership);
        }
        return topic.keyed()
                ? new PartitionReceiver(receiving, groups, spec, ownership, scratch)
                : new SharedReceiver(receiving, groups, spec, ownership, scratch);
    }

    @Override
    public void ping() {
        receiving.ping();
        sending.checkNotBlocked();
    }

    /** The connection is the one that publishes, so that the application's use cannot get consumers blocked. */
    @Override
    public <C> Optional<C> unwrap(Class<C> type) {
        if (type == Connection.class) {
            return Optional.of(type.cast(sending.await(sending.deadline())));
        }
        return Stream.of(catalog, new RabbitBacklog(receiving, quorum), new RabbitStrikes(scratch, sending, receiving))
                .filter(type::isInstance)
                .map(type::cast)
                .findFirst();
    }

    @Override
    public void close() {
        register.close();
        writer.shutdownNow();
        senders.forEach(RabbitSender::close);
        sending.close();
        receiving.close();
    }
}

package dev.waybill.pubsub;

import com.google.cloud.pubsub.v1.stub.PublisherStub;
import com.google.cloud.pubsub.v1.stub.SubscriberStub;
import dev.waybill.StartAt;
import dev.waybill.spi.Catalog;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Layout;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.Receiver;
import dev.waybill.spi.ReceiverSpec;
import dev.waybill.spi.Sender;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportSettings;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Waybill's port on Pub/Sub: a group is a subscription, and a key is an ordering key. */
final class PubSubTransport implements Transport, PubSubTraits {
    private static final Logger LOG = LoggerFactory.getLogger(PubSubTransport.class);
    private static final Duration PING = Duration.ofSeconds(3);
    private static final Duration DELETING = Duration.ofSeconds(2);
    private static final Duration GROUP_MEMORY = Duration.ofSeconds(30);
    private static final Duration TOPIC_MEMORY = Duration.ofSeconds(10);
    private static final Duration EMULATED_TOPIC_MEMORY = Duration.ofMillis(500);

    /** A pass through dead letters renews nothing, and waits for its copies to be confirmed. */
    private static final Duration DEAD_LETTER_LEASE = Duration.ofSeconds(60);

    private final Target target;
    private final Clients clients;
    private final Calls calls = new Calls();
    private final Names names;
    private final PublisherStub publisher;
    private final Topics topics;
    private final Subscriptions subscriptions;
    private final Inventory inventory;
    private final Catalog catalog;
    private final Duration lease;
    private final Duration sendTimeout;
    private final Map<String, Audience> audiences = new ConcurrentHashMap<>();

    private PubSubTransport(Target target, Clients clients, TransportSettings settings) {
        this.target = target;
        this.clients = clients;
        this.lease = Duration.ofSeconds(
                settings.number(Leases.OPTION, Leases.SHORTEST.toSeconds(), Leases.LONGEST.toSeconds())
                        .orElse(Leases.SHORTEST.toSeconds()));
        this.sendTimeout = settings.sendTimeout();
        this.names = new Names(target.project(), settings::isBound);
        this.publisher = clients.publisher();
        this.topics = new Topics(publisher, calls, settings.connectTimeout());
        this.subscriptions = new Subscriptions(
                clients.subscriber(), calls, topics, names, target.isEmulator(), settings.connectTimeout());
        this.inventory =
                new Inventory(topics, names.project(), target.isEmulator() ? EMULATED_TOPIC_MEMORY : TOPIC_MEMORY);
        this.catalog = new PubSubCatalog(
                names,
                topics,
                subscriptions,
                inventory,
                topic -> audience(topic).forget());
    }

    static PubSubTransport open(Target target, TransportSettings settings) {
        Clients clients = new Clients(target, settings.customizers(PubSubCustomizer.class));
        try {
            PubSubTransport transport = new PubSubTransport(target, clients, settings);
            transport.topics.ping(target, settings.connectTimeout());
            LOG.info("Connected to the project {} on {}.", target.project(), target);
            return transport;
        } catch (RuntimeException e) {
            clients.close();
            throw e;
        }
    }

    @Override
    public Layout declare(Destination topic, boolean create) {
        Layout layout = topics.declare(names.topic(topic), topic, create);
        if (create) {
            inventory.changed();
        }
        return layout;
    }

    @Override
    public void declareGroup(Destination topic, String group, StartAt start, boolean create) {
        if (subscriptions.declare(topic, group, start, create)) {
            audience(topic).confirm();
        }
    }

    @Override
    public Sender sender(Destination topic) {
        return new BatchingSender(names.topic(topic), topic, publisher, calls, audience(topic), sendTimeout);
    }

    private Audience audience(Destination topic) {
        return audiences.computeIfAbsent(
                names.topic(topic), name -> new Audience(deadline -> topics.hasGroup(name, deadline), GROUP_MEMORY));
    }

    @Override
    public Receiver receiver(ReceiverSpec spec, Ownership ownership) {
        String group = spec.group();
        String subscription = group == null
                ? subscriptions.createPrivate(spec.topic(), spec.start())
                : names.subscription(spec.topic(), group);
        boolean sifting = spec.topic().kind() == Destination.Kind.DEAD_LETTERS;
        SubscriberStub client = clients.borrow();
        return new PullReceiver(
                new Line(subscription, client, calls),
                spec,
                ownership,
                sifting && lease.compareTo(DEAD_LETTER_LEASE) < 0 ? DEAD_LETTER_LEASE : lease,
                target.isEmulator(),
                () -> subscriptions.isOrphan(subscription),
                () -> {
                    clients.giveBack(client);
                    if (group == null) {
                        Deadline.after(DELETING).await(subscriptions.discard(subscription));
                    }
                });
    }

    @Override
    public void ping() {
        topics.ping(target, PING);
    }

    @Override
    public <C> Optional<C> unwrap(Class<C> type) {
        return type == Catalog.class ? Optional.of(type.cast(catalog)) : clients.unwrap(type);
    }

    @Override
    public void close() {
        calls.close();
        clients.close();
    }
}

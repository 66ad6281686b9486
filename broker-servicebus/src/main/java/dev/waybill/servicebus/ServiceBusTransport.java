package dev.waybill.servicebus;

import com.azure.messaging.servicebus.ServiceBusClientBuilder;
import com.azure.messaging.servicebus.administration.ServiceBusAdministrationClient;
import dev.waybill.MessagingNotSupportedException;
import dev.waybill.StartAt;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Layout;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.Receiver;
import dev.waybill.spi.ReceiverSpec;
import dev.waybill.spi.Sender;
import dev.waybill.spi.Transport;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** One Service Bus namespace. */
final class ServiceBusTransport implements Transport, ServiceBusTraits {
    private static final Duration PING = Duration.ofSeconds(3);

    private final Namespace namespace;
    private final EntityNames names;
    private final Entities entities;
    private final Sessions sessions;
    private final PeekingBacklog backlog;
    private final StrikeCounters strikes;
    private final ServiceBusCatalog catalog;
    private final Pulse pulse = new Pulse();
    private final Map<String, Audience> audiences = new ConcurrentHashMap<>();
    private final Set<BatchSender> senders = ConcurrentHashMap.newKeySet();

    private ServiceBusTransport(Namespace namespace) {
        this.namespace = namespace;
        this.names = new EntityNames(namespace.settings().given()::isBound);
        this.sessions = new Sessions(namespace);
        this.entities = new Entities(namespace, names, sessions);
        this.backlog = new PeekingBacklog(namespace, names);
        this.strikes = new StrikeCounters(namespace, sessions);
        this.catalog = new ServiceBusCatalog(namespace, names, entities, sessions, backlog, this::forgetGroups);
    }

    static ServiceBusTransport open(ClientSettings settings) {
        Namespace namespace = new Namespace(settings);
        try {
            namespace.signIn();
            return new ServiceBusTransport(namespace);
        } catch (RuntimeException e) {
            namespace.close();
            throw e;
        }
    }

    @Override
    public Layout declare(Destination topic, boolean create) {
        Layout layout = entities.declare(topic, create);
        forgetGroups(topic); // It may have been created anew, without subscriptions.
        if (create) {
            catalog.changed();
        }
        return layout;
    }

    private void forgetGroups(Destination topic) {
        Optional.ofNullable(audiences.get(topic.name())).ifPresent(Audience::forget);
    }

    @Override
    public void declareGroup(Destination topic, String group, StartAt start, boolean create) {
        if (start instanceof StartAt.Time) {
            throw new MessagingNotSupportedException(brokerName(), "start a group at a point in time");
        }
        entities.declareGroup(topic, group, create);
        if (create && topic.kind() == Kind.TOPIC) {
            strikes.declare();
        }
    }

    @Override
    public Sender sender(Destination topic) {
        String entity = names.entity(topic);
        Audience audience = topic.kind() == Kind.REPLIES // Inboxes come and go, and are never looked up.
                ? new Audience(namespace, entity)
                : audiences.computeIfAbsent(topic.name(), name -> new Audience(namespace, entity));
        BatchSender sender = new BatchSender(namespace, topic.kind(), entity, audience, senders::remove);
        senders.add(sender);
        return sender;
    }

    @Override
    public Receiver receiver(ReceiverSpec spec, Ownership ownership) {
        PollingReceiver receiver = unattached(spec, ownership);
        try {
            receiver.attach();
            return receiver;
        } catch (RuntimeException e) {
            receiver.close();
            throw e;
        }
    }

    private PollingReceiver unattached(ReceiverSpec spec, Ownership ownership) {
        Destination topic = spec.topic();
        String group = spec.group();
        if (group == null) {
            if (spec.start() != StartAt.Edge.LATEST) {
                throw new MessagingNotSupportedException(brokerName(), "start a broadcast in the past");
            }
            return new PrivateReceiver(namespace, entities, spec, ownership, pulse);
        }
        Source source = names.group(topic, group);
        Duration lock = entities.declareGroup(topic, group, false);
        return topic.keyed()
                ? new SessionReceiver(namespace, source, spec.window(), lock, sessions, entities.partitions(topic))
                : new SharedReceiver(namespace, source, spec, lock, ownership, pulse);
    }

    @Override
    public void ping() {
        namespace.ping(PING);
    }

    /** The SDK's builders are new ones, with the same settings, and what they build is the application's to close. */
    @Override
    public <C> Optional<C> unwrap(Class<C> type) {
        if (type == ServiceBusClientBuilder.class) {
            return Optional.of(type.cast(namespace.settings().messaging()));
        }
        if (type == ServiceBusAdministrationClient.class) {
            return Optional.of(type.cast(namespace.settings().administration().buildClient()));
        }
        return Stream.of(backlog, strikes, catalog, namespace.management())
                .filter(type::isInstance)
                .map(type::cast)
                .findFirst();
    }

    @Override
    public void close() {
        senders.forEach(BatchSender::close);
        namespace.close();
    }
}

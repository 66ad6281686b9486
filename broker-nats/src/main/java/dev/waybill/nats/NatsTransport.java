package dev.waybill.nats;

import dev.waybill.ConfigurationException;
import dev.waybill.StartAt;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Layout;
import dev.waybill.spi.Layout.Keying;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.Receiver;
import dev.waybill.spi.ReceiverSpec;
import dev.waybill.spi.Sender;
import dev.waybill.spi.Text;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import dev.waybill.spi.TransportSettings;
import io.nats.client.Connection;
import io.nats.client.Nats;
import io.nats.client.Options;
import io.nats.client.api.ConsumerInfo;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The port on NATS JetStream, over one connection at a time. Each receiver is closed by its own thread. */
final class NatsTransport implements Transport, NatsTraits {

    private static final Duration PING_TIMEOUT = Duration.ofSeconds(3);

    private final TransportSettings settings;
    private final Options options;
    private final Streams streams;
    private final Leases leases = new Leases();
    private final Groups groups;
    private final Links links;
    private final Trimmer trimmer;
    private final NatsCatalog catalog;
    private @Nullable Connection lent;
    private boolean closed;

    private NatsTransport(TransportSettings settings) {
        this.settings = settings;
        options = ClientOptions.of(settings);
        streams = new Streams(settings);
        groups = new Groups(settings, streams, leases);
        links = new Links(settings, options);
        trimmer = new Trimmer(links, leases);
        catalog = new NatsCatalog(links, streams, groups);
        links.start(trimmer);
    }

    static NatsTransport open(TransportSettings settings) {
        NatsTransport transport = new NatsTransport(settings);
        try {
            Api api = transport.links.api(transport.links.up());
            Faults.await(api.account());
            if (api.link().maxPayload() < StoredTopic.LEAST_PAYLOAD) {
                throw new ConfigurationException(
                        "The server's max_payload of %d bytes leaves no room for dead letters. Raise it to %d or more."
                                .formatted(api.link().maxPayload(), StoredTopic.LEAST_PAYLOAD));
            }
            return transport;
        } catch (RuntimeException e) {
            transport.close();
            throw e;
        }
    }

    @Override
    public Layout declare(Destination topic, boolean create) {
        return topic.kind() == Kind.REPLIES
                ? new Layout(Keying.UNKEYED, 1, links.current().maxPayload() - MessageFormat.OVERHEAD)
                : streams.declare(links.awaitApi(), topic, create).layout();
    }

    @Override
    public void declareGroup(Destination topic, String group, StartAt start, boolean create) {
        groups.declare(links.awaitApi(), topic, group, start, create);
    }

    @Override
    public Sender sender(Destination topic) {
        if (topic.kind() == Kind.REPLIES) {
            return new InboxSender(links, Address.of(topic.name()).inbox());
        }
        Api api = links.awaitApi();
        return new StreamSender(api.link(), streams.known(api, topic), settings.sendTimeout());
    }

    @Override
    public Receiver receiver(ReceiverSpec spec, Ownership ownership) {
        Api api = links.awaitApi();
        if (spec.topic().kind() == Kind.REPLIES) {
            return new InboxReceiver(links, Address.of(spec.topic().name()).inbox(), ownership);
        }
        StoredTopic topic = streams.known(api, spec.topic());
        String group = spec.group();
        if (group == null) {
            return new BroadcastReceiver(links, topic, spec, ownership);
        }
        List<ConsumerInfo> consumers = groups.open(api, topic, group);
        if (!Groups.isOrdered(spec.topic())) {
            // Only an application's groups are ever asked about.
            Seat seat = topic.kind() == Kind.TOPIC
                    ? new Seat(api, Membership.newMember(topic.stream(), groups.name(topic, group)))
                    : null;
            return new SharedReceiver(links, topic, consumers.get(0), spec.window(), ownership, trimmer, seat);
        }
        Membership membership = new Membership(leases, topic.stream(), groups.name(topic, group));
        OrderedReceiver ordered =
                new OrderedReceiver(links, topic, consumers, membership, spec.window(), ownership, trimmer);
        return spec.topic().kind() == Kind.DEAD_LETTERS ? new SoleReceiver(ordered, ownership) : ordered;
    }

    @Override
    public void ping() {
        Faults.await(links.api(links.up()).within(PING_TIMEOUT).account());
    }

    @Override
    public <C> Optional<C> unwrap(Class<C> type) {
        if (type == Connection.class) {
            return Optional.of(type.cast(lent()));
        }
        return Stream.of(
                        catalog,
                        new NatsSeeker(links, streams, groups, leases),
                        new NatsBacklog(links, streams, groups),
                        new StrikeCounters(links))
                .filter(type::isInstance)
                .map(type::cast)
                .findFirst();
    }

    @Override
    public synchronized void close() {
        closed = true;
        links.close();
        if (lent != null) {
            Link.disconnect(lent);
        }
    }

    /** The application gets a connection of its own, since a link does not outlast an outage. */
    private synchronized Connection lent() {
        if (closed) {
            throw new TransportException(Fault.UNAVAILABLE, "The connection to NATS is closed.");
        }
        try {
            if (lent == null) {
                lent = Nats.connect(options);
            }
            return lent;
        } catch (IOException e) {
            throw Faults.ofConnecting(Text.printable(String.join(",", settings.hosts())), e);
        } catch (InterruptedException e) {
            throw Faults.interrupted(e);
        }
    }
}

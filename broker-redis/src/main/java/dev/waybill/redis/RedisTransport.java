package dev.waybill.redis;

import dev.waybill.StartAt;
import dev.waybill.redis.StreamReceiver.Setup;
import dev.waybill.spi.Backlog;
import dev.waybill.spi.Catalog;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Layout;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.Receiver;
import dev.waybill.spi.ReceiverSpec;
import dev.waybill.spi.Seeker;
import dev.waybill.spi.Sender;
import dev.waybill.spi.Strikes;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import dev.waybill.spi.TransportSettings;
import io.lettuce.core.AbstractRedisClient;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The port on Redis Streams. */
final class RedisTransport implements Transport, RedisTraits {
    private static final Logger LOG = LoggerFactory.getLogger(RedisTransport.class);

    private static final Duration PING_TIMEOUT = Duration.ofSeconds(3);

    private final TransportSettings settings;
    private final Nodes nodes;
    private final Topics topics;
    private final TopicList list;

    private RedisTransport(TransportSettings settings) {
        Topics.Limits limits = Topics.Limits.of(settings);
        this.settings = settings;
        this.nodes = new Nodes(new ClientSettings(settings));
        this.topics = new Topics(nodes, limits);
        this.list = new TopicList(nodes);
    }

    static RedisTransport open(TransportSettings settings) {
        RedisTransport transport = new RedisTransport(settings);
        try {
            transport
                    .nodes
                    .persist("connect", () -> Checkup.danger(transport.nodes))
                    .ifPresent(LOG::warn);
            return transport;
        } catch (RuntimeException e) {
            transport.close();
            throw e;
        }
    }

    @Override
    public Layout declare(Destination topic, boolean create) {
        Layout layout = topics.declare(topic, create);
        if (create && topic.kind() == Kind.TOPIC) {
            list.add(topic.name());
        }
        return layout;
    }

    @Override
    public void declareGroup(Destination topic, String group, StartAt start, boolean create) {
        topics.declareGroup(topic, group, start, create);
    }

    @Override
    public Sender sender(Destination topic) {
        return new RedisSender(
                nodes,
                topic.name(),
                topic.kind() == Kind.REPLIES
                        ? Addition.toChannel(topic.name())
                        : Addition.toStreams(topic.kind(), topics.get(topic).streams()),
                settings.sendTimeout());
    }

    @Override
    public Receiver receiver(ReceiverSpec spec, Ownership ownership) {
        if (spec.topic().kind() == Kind.REPLIES) {
            return new InboxReceiver(nodes, spec, ownership);
        }
        Setup setup = new Setup(nodes, topics.get(spec.topic()), spec, ownership, settings.name());
        String group = spec.group();
        if (group == null) {
            return new BroadcastReceiver(setup);
        }
        return spec.topic().keyed() ? new ClaimingReceiver(setup, group) : new SharedReceiver(setup, group);
    }

    @Override
    public void ping() {
        Nodes.await("reach the broker", Checkup.danger(nodes), PING_TIMEOUT).ifPresent(danger -> {
            throw new TransportException(Fault.REFUSED, danger);
        });
    }

    @Override
    public <C> Optional<C> unwrap(Class<C> type) {
        Object offer = this;
        if (type == Backlog.class) {
            offer = new RedisBacklog(nodes, topics);
        } else if (type == Catalog.class) {
            offer = new RedisCatalog(nodes, topics, list);
        } else if (type == Seeker.class) {
            offer = new RedisSeeker(nodes, topics);
        } else if (type == Strikes.class) {
            offer = new RedisStrikes(nodes);
        } else if (AbstractRedisClient.class.isAssignableFrom(type)) {
            offer = nodes.dialer.lend();
        }
        return Optional.of(offer).filter(type::isInstance).map(type::cast);
    }

    @Override
    public void close() {
        nodes.close();
    }
}

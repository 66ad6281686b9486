package dev.waybill.rabbitmq;

import static dev.waybill.spi.Text.quote;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DefaultConsumer;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Layout;
import dev.waybill.spi.Layout.Keying;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import dev.waybill.spi.TransportSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * Finds and creates topics, and keeps the record of their layouts. Thread-safe.
 *
 * <p>AMQP reads nothing back but whether a name exists, so the record is in the names of unused exchanges: one that
 * ends in {@code unkeyed} or in the number of partitions. It is made under a lock and before the topic's own exchange,
 * so there is only ever one, and an exchange without one is someone else's.
 */
final class Topics {
    static final String MAX_MESSAGE_BYTES = "maxMessageBytes";

    /** How often a receiver looks whether its exchange is still there. */
    static final Duration WATCH = Duration.ofSeconds(1);

    /** The default of RabbitMQ 4. The server does not tell its own. */
    private static final int DEFAULT_LIMIT = 16 << 20;

    private static final int MOST_PARTITIONS = 256;
    private static final int NOT_KEYED = 0;
    private static final String KEYED = "keyed";
    private static final Duration LOCK_RETRY = Duration.ofMillis(200);

    private final Link link;
    private final QuorumQueues quorum;
    private final int limit;
    private final Map<String, Layout> known = new ConcurrentHashMap<>();

    /** The server's lock keeps out other connections only. */
    private final Set<String> creating = ConcurrentHashMap.newKeySet();

    Topics(Link link, QuorumQueues quorum, TransportSettings settings) {
        this.link = link;
        this.quorum = quorum;
        this.limit = (int) Math.min(settings.size(MAX_MESSAGE_BYTES).orElse(DEFAULT_LIMIT), Integer.MAX_VALUE);
    }

    /** See {@link Transport#declare}. */
    Layout declare(Destination topic, boolean create) {
        if (topic.kind() == Kind.REPLIES) {
            return layout(topic); // Its receiver makes it, and a reply to a caller that has gone is dropped.
        }
        Deadline deadline = link.deadline();
        link.await(deadline);
        if (topic.kind() == Kind.TOPIC) {
            Layout layout = findExchange(topic).orElseGet(() -> createExchange(topic, create, deadline));
            known.put(topic.name(), layout);
            return layout;
        }
        if (!link.hasQueue(topic.name())) {
            if (!create) {
                throw missing("queue", topic.name());
            }
            boolean ordered = topic.kind() == Kind.DEAD_LETTERS;
            quorum.create(
                    topic,
                    () -> link.call(
                            "create the queue " + quote(topic.name()),
                            channel -> QuorumQueues.declare(channel, topic.name(), topic.kind(), ordered)));
        }
        return layout(topic);
    }

    /** The layout that a topic was last declared with. */
    Layout layout(Destination topic) {
        return switch (topic.kind()) {
            case TOPIC -> Optional.ofNullable(known.get(topic.name())).orElseGet(() -> declare(topic, false));
            case REQUESTS, REPLIES -> recorded(NOT_KEYED);
            // The server limits only bodies, and has taken these once already.
            case DEAD_LETTERS, REDELIVERIES -> new Layout(Keying.UNKEYED, 1, Integer.MAX_VALUE);
        };
    }

    static TransportException missing(String kind, String name) {
        return new TransportException(Fault.MISSING, "The RabbitMQ %s %s does not exist.".formatted(kind, quote(name)));
    }

    private Optional<Layout> findExchange(Destination topic) {
        return link.hasExchange(Route.of(topic).exchange())
                ? Optional.of(findRecord(topic).orElse(new Layout(Keying.ADOPTED, 1, limit)))
                : Optional.empty();
    }

    /** Each wrong guess is a line in the server's log, so the likely ones go first. */
    private Optional<Layout> findRecord(Destination topic) {
        Layout last = known.get(topic.name());
        int likely = last != null && last.keying() == Keying.KEYED ? last.partitions() : wanted(topic);
        return findRecord(topic, IntStream.of(likely, NOT_KEYED).distinct())
                .or(() -> link.hasExchange(Names.layout(topic.name(), KEYED))
                        ? findRecord(topic, IntStream.rangeClosed(1, MOST_PARTITIONS))
                        : Optional.empty());
    }

    private Optional<Layout> findRecord(Destination topic, IntStream guesses) {
        return guesses.filter(guess -> link.hasExchange(record(topic, guess)))
                .mapToObj(this::recorded)
                .findFirst();
    }

    private Layout createExchange(Destination topic, boolean create, Deadline deadline) {
        String exchange = Route.of(topic).exchange();
        if (!create || !exchange.equals(topic.name())) {
            throw missing("exchange", exchange);
        }
        if (exchange.startsWith("amq.")) {
            throw new TransportException(
                    Fault.REFUSED,
                    "RabbitMQ keeps names that start with amq. for itself. Rename the topic " + quote(exchange) + ".");
        }
        if (wanted(topic) > MOST_PARTITIONS) {
            throw new TransportException(
                    Fault.REFUSED,
                    "The topic %s asks for %d partitions, each a queue for each group. On RabbitMQ use %d at most."
                            .formatted(quote(exchange), topic.partitions(), MOST_PARTITIONS));
        }
        while (true) {
            try {
                return createLocked(topic);
            } catch (TransportException e) {
                // The lock is taken, or is just being deleted.
                if ((e.fault() != Fault.UNAVAILABLE && e.fault() != Fault.MISSING)
                        || !Link.pause(deadline, LOCK_RETRY)) {
                    throw e;
                }
            }
        }
    }

    private Layout createLocked(Destination topic) {
        String action = "create the exchange " + quote(topic.name());
        Channel locked = link.open();
        if (!creating.add(topic.name())) {
            link.discard(locked);
            throw new TransportException(Fault.UNAVAILABLE, "Could not " + action + ": another thread is still at it.");
        }
        try {
            return Link.call(locked, action, channel -> {
                // The consumer ties the lock to this channel, on which every write is made.
                String lock = Names.lock(topic.name());
                channel.queueDeclare(lock, false, true, true, ScratchQueues.CLASSIC);
                channel.basicConsume(lock, new DefaultConsumer(channel));
                Optional<Layout> found = findExchange(topic);
                return found.isPresent() ? found.get() : write(channel, topic);
            });
        } finally {
            link.close(List.of(locked));
            creating.remove(topic.name());
        }
    }

    private Layout write(Channel channel, Destination topic) throws IOException, InterruptedException {
        Optional<Layout> earlier = findRecord(topic);
        if (earlier.isPresent()) {
            // The exchange was deleted, and its bindings with it. Receivers bind again only if they see it missing.
            Thread.sleep(3 * WATCH.toMillis());
        } else {
            if (topic.keyed()) {
                mark(channel, Names.layout(topic.name(), KEYED));
            }
            mark(channel, record(topic, wanted(topic)));
        }
        channel.exchangeDeclare(topic.name(), BuiltinExchangeType.TOPIC, true);
        return earlier.orElse(recorded(wanted(topic)));
    }

    private static void mark(Channel channel, String name) throws IOException {
        channel.exchangeDeclare(name, BuiltinExchangeType.FANOUT, true, false, true, Map.of());
    }

    private static int wanted(Destination topic) {
        return topic.keyed() ? topic.partitions() : NOT_KEYED;
    }

    private static String record(Destination topic, int partitions) {
        return Names.layout(topic.name(), partitions == NOT_KEYED ? "unkeyed" : Integer.toString(partitions));
    }

    private Layout recorded(int partitions) {
        return partitions == NOT_KEYED
                ? new Layout(Keying.UNKEYED, 1, limit)
                : new Layout(Keying.KEYED, partitions, limit);
    }
}

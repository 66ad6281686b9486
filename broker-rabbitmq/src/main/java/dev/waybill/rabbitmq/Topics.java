package dev.waybill.rabbitmq;

import static dev.waybill.spi.Text.quote;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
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
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * Finds, creates and deletes topics, and keeps the record of their layouts. Thread-safe.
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

    private final Link link;
    private final QuorumQueues quorum;
    private final Register register;
    private final int limit;
    private final Map<String, Layout> known = new ConcurrentHashMap<>();

    private final TopicLock lock;

    Topics(Link link, QuorumQueues quorum, Register register, TransportSettings settings) {
        this.register = register;
        this.link = link;
        this.quorum = quorum;
        this.lock = new TopicLock(link);
        this.limit = (int) Math.min(settings.size(MAX_MESSAGE_BYTES).orElse(DEFAULT_LIMIT), Integer.MAX_VALUE);
    }

    /** See {@link Transport#declare}. */
    Layout declare(Destination topic, boolean create) {
        if (topic.kind() == Kind.REPLIES) {
            return layout(topic); // Its receiver makes it, and a reply to a caller that has gone is dropped.
        }
        Deadline deadline = link.deadline();
        link.await(deadline);
        if (topic.kind() != Kind.TOPIC) {
            declareQueue(topic, create);
            return layout(topic);
        }
        Optional<Layout> found = findExchange(topic);
        Layout layout = found.orElseGet(() -> createExchange(topic, create, deadline));
        known.put(topic.name(), layout);
        if (found.isEmpty()) {
            register.created(entry(topic));
        } else if (create) { // A mere publisher should not need the right to write to every queue.
            register.found(entry(topic));
        }
        return layout;
    }

    /** Those that delayed messages may wait in are listed, which is how their relays hear of them. */
    private void declareQueue(Destination topic, boolean create) {
        boolean found = link.hasQueue(topic.name());
        if (!found) {
            if (!create) {
                throw missing("queue", topic.name());
            }
            quorum.create(topic);
        }
        if (topic.kind() == Kind.REDELIVERIES) {
            if (found) {
                register.found(entry(topic));
            } else {
                register.created(entry(topic));
            }
        }
    }

    static Entry entry(Destination topic) {
        return topic.kind() == Kind.TOPIC ? Entry.topic(topic.name()) : Entry.queue(topic.name());
    }

    /** If it does not, the server logs an error. */
    boolean exists(Destination topic) {
        return topic.kind() == Kind.TOPIC ? link.hasExchange(Route.of(topic).exchange()) : link.hasQueue(topic.name());
    }

    void require(Destination topic) {
        link.await(link.deadline());
        if (!exists(topic)) {
            throw missing(topic.kind() == Kind.TOPIC ? "exchange" : "queue", topic.name());
        }
    }

    /** Deletes a topic's own queue, or its exchange and its record. */
    void delete(Destination topic) {
        if (topic.kind() == Kind.TOPIC) {
            lock.holding(
                    topic.name(),
                    "delete the exchange " + quote(topic.name()),
                    link.deadline(),
                    channel -> erase(channel, topic));
            known.remove(topic.name());
        } else {
            quorum.delete(topic.name());
        }
        if (topic.kind() == Kind.TOPIC || topic.kind() == Kind.REDELIVERIES) {
            register.gone(entry(topic), () -> exists(topic));
        }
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
        return lock.holding(exchange, "create the exchange " + quote(exchange), deadline, channel -> {
            Optional<Layout> found = findExchange(topic);
            return found.isPresent() ? found.get() : write(channel, topic);
        });
    }

    private Layout write(Channel channel, Destination topic) throws IOException, InterruptedException {
        Optional<Layout> earlier = findRecord(topic);
        if (earlier.isPresent()) {
            awaitReceivers();
        } else {
            for (String record : records(topic)) {
                mark(channel, record);
            }
        }
        channel.exchangeDeclare(topic.name(), BuiltinExchangeType.TOPIC, true);
        return earlier.orElse(recorded(wanted(topic)));
    }

    private boolean erase(Channel channel, Destination topic) throws IOException, InterruptedException {
        Optional<Layout> layout = findRecord(topic);
        channel.exchangeDelete(topic.name());
        channel.exchangeDelete(Names.anyGroup(topic.name()));
        if (layout.isPresent()) {
            channel.exchangeDelete(record(topic, counted(layout.get())));
        }
        channel.exchangeDelete(Names.layout(topic.name(), KEYED));
        if (link.hasExchange(Names.anyBroadcast(topic.name()))) {
            awaitReceivers();
        }
        return true;
    }

    /** An exchange is deleted with its bindings, and receivers bind again only if they see it missing. */
    private static void awaitReceivers() throws InterruptedException {
        Thread.sleep(3 * WATCH.toMillis());
    }

    /** The exchanges that record a new topic's layout, in the order in which they are made. */
    static List<String> records(Destination topic) {
        String last = record(topic, wanted(topic));
        return topic.keyed() ? List.of(Names.layout(topic.name(), KEYED), last) : List.of(last);
    }

    private static int counted(Layout layout) {
        return layout.keying() == Keying.KEYED ? layout.partitions() : NOT_KEYED;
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

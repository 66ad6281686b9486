package dev.waybill.rabbitmq;

import static dev.waybill.spi.Text.quote;

import com.rabbitmq.client.Connection;
import dev.waybill.MessagingNotSupportedException;
import dev.waybill.StartAt;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Layout;
import dev.waybill.spi.Layout.Keying;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import dev.waybill.spi.TransportSettings;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Knows which queues hold a group's messages, and creates them. Thread-safe. */
final class Groups {
    static final String CONSUMER_TIMEOUT = "consumerTimeout";

    private static final Duration SERVER_TIMEOUT = Duration.ofMinutes(30);

    /** The versions before 3.12, which ignore a queue's own consumer timeout. */
    private static final Pattern OLD_SERVER = Pattern.compile("3\\.([0-9]|10|11)\\..*");

    private final Link link;
    private final Topics topics;
    private final QuorumQueues quorum;
    private final Register register;
    private final TransportSettings settings;
    private final Optional<Duration> consumerTimeout;

    Groups(Link link, Topics topics, QuorumQueues quorum, Register register, TransportSettings settings) {
        this.register = register;
        this.link = link;
        this.topics = topics;
        this.quorum = quorum;
        this.settings = settings;
        this.consumerTimeout = settings.duration(CONSUMER_TIMEOUT);
    }

    Entry entry(Destination topic, String group) {
        return new Entry(isBound(topic, group) ? Entry.Type.BOUND : Entry.Type.GROUP, topic.name(), group);
    }

    /** The group's queues, by partition. */
    List<String> queues(Destination topic, String group) {
        return queues(topic, entry(topic, group));
    }

    List<String> queues(Destination topic, Entry group) {
        if (topic.kind() != Kind.TOPIC) {
            return List.of(topic.name());
        }
        if (group.type() == Entry.Type.BOUND) {
            return List.of(Route.checkLength(group.group()));
        }
        Layout layout = topics.layout(topic);
        return queues(topic.name(), group.group(), layout.keying() == Keying.KEYED ? layout.partitions() : 0);
    }

    /** The queues that Waybill makes for a group, on a topic with so many partitions or with none. */
    static List<String> queues(String topic, String group, int partitions) {
        return partitions == 0
                ? List.of(Names.group(topic, group))
                : IntStream.range(0, partitions)
                        .mapToObj(partition -> Names.partition(topic, group, partition))
                        .toList();
    }

    /** How long the server lets a message stay unacknowledged before it closes the channel. It does not tell. */
    Duration consumerTimeout(Destination topic, @Nullable String group, Connection connection) {
        String version = String.valueOf(connection.getServerProperties().get("version"));
        boolean own = group != null
                && !isBound(topic, group)
                && !OLD_SERVER.matcher(version).matches();
        return consumerTimeout.orElse(own ? QuorumQueues.CONSUMER_TIMEOUT : SERVER_TIMEOUT);
    }

    /** See {@link Transport#declareGroup}. */
    void declare(Destination topic, String group, StartAt start, boolean create) {
        if (start instanceof StartAt.Time) {
            throw new MessagingNotSupportedException(RabbitTransport.BROKER, "start a group at an instant");
        }
        link.await(link.deadline());
        if (topic.kind() == Kind.TOPIC) { // Any other is its only group's queue.
            declareQueues(topic, group, create);
        }
        quorum.awaitStarted(topic);
    }

    private void declareQueues(Destination topic, String group, boolean create) {
        List<String> queues = queues(topic, group);
        if (create && !isBound(topic, group)) {
            Layout layout = topics.layout(topic);
            Runnable declarations = () -> IntStream.range(0, queues.size())
                    .forEach(partition -> create(topic, layout, queues.get(partition), partition));
            if (queues.stream().allMatch(link::hasQueue)) {
                declarations.run(); // It checks their arguments, and restores their bindings.
            } else {
                quorum.create(topic, declarations);
                register.created(entry(topic, group));
            }
        } else {
            queues.forEach(queue -> require(queue, topic, group));
        }
        if (create) {
            Audience.addGroup(link, topic, queues.get(0));
        }
        register.found(Entry.topic(topic.name()));
        register.found(entry(topic, group));
    }

    /** A bound name is a queue on the application's topic only, and a mere name on the group's redeliveries. */
    private boolean isBound(Destination topic, String group) {
        return topic.kind() == Kind.TOPIC && settings.isBound(group);
    }

    private void require(String queue, Destination topic, String group) {
        if (!link.hasQueue(queue)) {
            throw new TransportException(
                    Fault.MISSING,
                    "The RabbitMQ queue %s, for the group %s on the topic %s, does not exist. %s"
                            .formatted(
                                    quote(queue),
                                    quote(group),
                                    quote(topic.name()),
                                    isBound(topic, group)
                                            ? "Bind the group to a queue that does."
                                            : "Declare the group ahead, from an instance where provision is true."));
        }
    }

    private void create(Destination topic, Layout layout, String queue, int partition) {
        link.call(
                "create the queue %s for %s topic".formatted(quote(queue), topic.keyed() ? "a keyed" : "an unkeyed"),
                channel -> {
                    QuorumQueues.declare(channel, queue, Kind.TOPIC, topic.keyed());
                    return layout.keying() == Keying.KEYED
                            ? channel.queueBind(queue, topic.name(), Integer.toString(partition))
                            : Route.of(topic).bindAll(channel, queue, layout);
                });
    }
}

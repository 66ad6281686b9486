package dev.waybill.rabbitmq;

import static dev.waybill.spi.Text.quote;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DefaultConsumer;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Creates, counts and deletes the lasting queues. Their arguments are part of the stored format, and the server refuses
 * any change. Thread-safe.
 *
 * <p>A quorum queue can be seen before it has started, and consuming from it then ends the whole connection. So whoever
 * creates some consumes from an empty queue meanwhile, and whoever is about to read them waits until nobody does.
 */
final class QuorumQueues {
    /** Servers before 3.12 ignore it. */
    static final Duration CONSUMER_TIMEOUT = Duration.ofDays(21);

    private static final Duration REQUEST_LIFE = Duration.ofMinutes(10);
    private static final Duration UNUSED = Duration.ofMinutes(1);
    private static final Duration RETRY = Duration.ofMillis(50);

    private static final Duration RECOUNT = Duration.ofMillis(10);

    /** A quorum queue that takes this long to count is reported as empty. */
    private static final Duration SERVER_PATIENCE = Duration.ofMillis(250);

    private final Link link;
    private final ScratchQueues scratch;

    QuorumQueues(Link link, ScratchQueues scratch) {
        this.link = link;
        this.scratch = scratch;
    }

    static AMQP.Queue.DeclareOk declare(Channel channel, String queue, Kind kind, boolean ordered) throws IOException {
        return channel.queueDeclare(queue, true, false, false, arguments(kind, ordered));
    }

    static Map<String, Object> arguments(Kind kind, boolean ordered) {
        Map<String, Object> arguments = new HashMap<>();
        arguments.put("x-queue-type", "quorum");
        // Without a limit RabbitMQ 3 requeues out of order and 4 deletes after 20 tries. With -1, 3 deletes at once.
        arguments.put("x-delivery-limit", Integer.MAX_VALUE);
        // Should a policy limit the length, the publisher hears of it instead of the oldest message going.
        arguments.put("x-overflow", "reject-publish");
        arguments.put("x-consumer-timeout", (int) CONSUMER_TIMEOUT.toMillis());
        if (ordered) {
            arguments.put("x-single-active-consumer", true);
        }
        if (kind == Kind.REQUESTS) {
            arguments.put("x-message-ttl", (int) REQUEST_LIFE.toMillis());
        }
        return arguments;
    }

    /** Creates a topic that is only a queue. */
    void create(Destination topic) {
        create(
                topic,
                () -> link.call(
                        "create the queue " + quote(topic.name()),
                        channel -> declare(channel, topic.name(), topic.kind(), topic.kind() == Kind.DEAD_LETTERS)));
    }

    /** Runs declarations that create queues of a topic, and returns once those would survive a crash. */
    void create(Destination topic, Runnable declarations) {
        String sign = sign(topic).getQueue();
        Channel channel = link.open();
        try {
            Link.call(
                    channel,
                    "read the queue " + quote(sign),
                    same -> same.basicConsume(sign, new DefaultConsumer(same)));
            declarations.run();
            persist();
        } finally {
            link.close(List.of(channel));
        }
    }

    /** Waits, for the connect timeout at most, until the topic's queues that have been seen can be consumed. */
    void awaitStarted(Destination topic) {
        Deadline deadline = link.deadline();
        while (isUnderWay(topic)) {
            if (!Link.pause(deadline, RETRY)) {
                return;
            }
        }
    }

    /** A queue's counts, once it has no consumer or the patience has run out. They leave out what consumers hold. */
    AMQP.Queue.DeclareOk look(String queue, Deadline patience) {
        Deadline deadline = link.deadline();
        do {
            Deadline prompt = Deadline.after(SERVER_PATIENCE);
            AMQP.Queue.DeclareOk counts = link.look(queue);
            boolean credible = counts.getMessageCount() > 0 || !prompt.hasPassed();
            if (credible && (counts.getConsumerCount() == 0 || patience.hasPassed())) {
                return counts;
            }
        } while (Link.pause(deadline, RECOUNT));
        throw busy(queue);
    }

    static TransportException busy(String queue) {
        return new TransportException(
                Fault.UNAVAILABLE,
                "The queue %s is busy. Another process may be going through it; try again when it has finished."
                        .formatted(quote(queue)));
    }

    /** It may be absent. */
    void delete(String queue) {
        link.call("delete the queue " + quote(queue), channel -> channel.queueDelete(queue));
    }

    /** A user who may only read cannot tell, and does without. */
    private boolean isUnderWay(Destination topic) {
        return Faults.unless(Fault.DENIED, () -> sign(topic).getConsumerCount()).orElse(0) > 0;
    }

    private AMQP.Queue.DeclareOk sign(Destination topic) {
        return scratch.declare(Names.creating(topic.name()), UNUSED);
    }

    /**
     * The server keeps its record of the newest quorum queue in memory for about a second, or until it creates another.
     * If it is killed meanwhile, that queue comes back without its confirmed messages, and never answers again.
     */
    private void persist() {
        String throwaway = Names.newThrowaway();
        link.call("create and delete the queue " + quote(throwaway), channel -> {
            channel.queueDeclare(throwaway, true, false, false, Map.of("x-queue-type", "quorum", "x-expires", (int)
                    UNUSED.toMillis()));
            return channel.queueDelete(throwaway);
        });
    }
}

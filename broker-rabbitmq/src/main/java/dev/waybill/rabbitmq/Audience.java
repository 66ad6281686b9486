package dev.waybill.rabbitmq;

import static dev.waybill.spi.Text.quote;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;

/**
 * Finds out whether a topic is heard by broadcasts alone. The server returns a message that no queue takes, but a
 * broadcast's queue takes it and keeps nothing. Not thread-safe, except for {@link #doubt}.
 *
 * <p>Groups and broadcasts each tie their queues to an unused exchange, which the server deletes with its last binding.
 */
final class Audience {
    private static final Duration TRUST = Duration.ofSeconds(1);
    private static final int TRIES = 5;

    private final Link link;
    private final String topic;
    private boolean onlyBroadcasts;
    private long lookedAt = System.nanoTime();
    private Duration trust = Duration.ZERO;
    private volatile boolean doubted = true;

    Audience(Link link, Destination topic) {
        this.link = link;
        this.topic = topic.name();
    }

    static void addGroup(Link link, Destination topic, String queue) {
        link.call(
                "mark the queue %s as a group's".formatted(quote(queue)),
                channel -> mark(channel, Names.anyGroup(topic.name()), true, queue));
    }

    /** For a queue that stays. Deleting one does the same. */
    static void removeGroup(Link link, Destination topic, String queue) {
        link.call(
                "unmark the queue " + quote(queue),
                channel -> channel.queueUnbind(queue, Names.anyGroup(topic.name()), ""));
    }

    /** Marks a broadcast's queue on the channel that declared it, and returns that or the one that has replaced it. */
    static Channel addBroadcast(Link link, Channel declaring, Destination topic, String queue) {
        Channel channel = declaring;
        for (int tries = 1; ; tries++) {
            try {
                Link.call(
                        channel,
                        "mark the queue %s as a broadcast's".formatted(quote(queue)),
                        same -> mark(same, Names.anyBroadcast(topic.name()), false, queue));
                return channel;
            } catch (TransportException e) {
                // The last other broadcast may have left, and taken the exchange along, just before the binding.
                if (e.fault() != Fault.MISSING || tries == TRIES) {
                    throw e;
                }
                channel = link.reopen(channel);
            }
        }
    }

    private static AMQP.Queue.BindOk mark(Channel channel, String exchange, boolean durable, String queue)
            throws IOException {
        channel.exchangeDeclare(exchange, BuiltinExchangeType.FANOUT, durable, true, true, Map.of());
        return channel.queueBind(queue, exchange, "");
    }

    /** Whether a message that was published at that time would reach broadcasts and no group. It may block. */
    boolean isOnlyBroadcasts(long publishedAt, Deadline deadline) {
        long age = publishedAt - lookedAt;
        if (age >= 0 && (doubted || onlyBroadcasts || age > trust.toNanos())) {
            link.await(deadline);
            long now = System.nanoTime();
            doubted = false;
            boolean hasGroup = link.hasExchange(Names.anyGroup(topic));
            onlyBroadcasts = !hasGroup && link.hasExchange(Names.anyBroadcast(topic));
            lookedAt = now;
            // Where only plain clients listen each look is an error in the server's log, so it gets ever rarer.
            trust = hasGroup ? TRUST : TRUST.plusNanos(Math.min(age, trust.toNanos()) * 2);
        }
        return onlyBroadcasts;
    }

    /** Has the next message look again, since the server has just returned one. */
    void doubt() {
        doubted = true;
    }
}

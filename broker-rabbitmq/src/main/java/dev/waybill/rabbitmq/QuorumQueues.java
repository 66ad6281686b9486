package dev.waybill.rabbitmq;

import static dev.waybill.spi.Text.quote;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import dev.waybill.spi.Destination.Kind;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Creates the lasting queues. Their arguments are part of the stored format, and the server refuses any change. */
final class QuorumQueues {
    /** Servers before 3.12 ignore it. */
    static final Duration CONSUMER_TIMEOUT = Duration.ofDays(21);

    private static final Duration REQUEST_LIFE = Duration.ofMinutes(10);
    private static final int THROWAWAY_MILLIS = 60_000;

    private QuorumQueues() {}

    static AMQP.Queue.DeclareOk declare(Channel channel, String queue, Kind kind, boolean ordered) throws IOException {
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
        return channel.queueDeclare(queue, true, false, false, arguments);
    }

    /**
     * Makes the queues that have just been created survive a crash. The server keeps its record of the newest quorum
     * queue in memory for about a second, or until it creates another. If it is killed meanwhile, that queue comes back
     * without its confirmed messages, and never answers again.
     */
    static void persist(Link link) {
        String throwaway = Names.newThrowaway();
        link.call("create and delete the queue " + quote(throwaway), channel -> {
            channel.queueDeclare(
                    throwaway, true, false, false, Map.of("x-queue-type", "quorum", "x-expires", THROWAWAY_MILLIS));
            return channel.queueDelete(throwaway);
        });
    }
}

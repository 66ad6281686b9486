package dev.waybill.rabbitmq;

import static dev.waybill.spi.Text.quote;

import com.rabbitmq.client.AMQP;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;

/**
 * Small classic queues that the server deletes when they go unused. Each lives on one node of a cluster, so while that
 * is down, everyone uses the first stand-in that answers. Thread-safe.
 */
final class ScratchQueues {
    /** The arguments of a short-lived queue, whatever the virtual host's default type is. */
    static final Map<String, Object> CLASSIC = Map.of("x-queue-type", "classic");

    private static final int STAND_INS = 4;

    /** RabbitMQ 3 says at once that a queue's node is down, and 4 waits a minute for it. */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private static final Duration SHUNNED = Duration.ofSeconds(30);

    private final Link link;
    private final Map<String, Deadline> unreachable = new ConcurrentHashMap<>();

    ScratchQueues(Link link) {
        this.link = link;
    }

    /** Finds or creates the queue or a stand-in, and returns its name and its counts. */
    AMQP.Queue.DeclareOk declare(String name, Duration unused) {
        Map<String, Object> arguments = new HashMap<>(CLASSIC);
        arguments.put("x-expires", (int) unused.toMillis());
        unreachable.values().removeIf(Deadline::hasPassed);
        for (int number = 0; ; number++) {
            String queue = number == 0 ? name : Names.standIn(name, number);
            if (number < STAND_INS && unreachable.containsKey(queue)) {
                continue;
            }
            try {
                // Durable, since RabbitMQ 4.3 refuses any other queue that is not exclusive.
                return link.call(
                        "create the queue " + quote(queue),
                        Deadline.after(PATIENCE),
                        channel -> channel.queueDeclare(queue, true, false, false, arguments));
            } catch (TransportException e) {
                if (number == STAND_INS || !(e.fault() == Fault.MISSING || e.getCause() instanceof TimeoutException)) {
                    throw e;
                }
                link.ping(); // Throws if it is the connection that is silent.
                unreachable.put(queue, Deadline.after(SHUNNED));
            }
        }
    }
}

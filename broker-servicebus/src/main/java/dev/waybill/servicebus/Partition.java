package dev.waybill.servicebus;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.azure.core.amqp.exception.AmqpErrorCondition;
import com.azure.messaging.servicebus.ServiceBusReceivedMessage;
import com.azure.messaging.servicebus.ServiceBusReceiverAsyncClient;
import dev.waybill.spi.Delivery;
import java.util.List;
import java.util.regex.Pattern;
import reactor.core.publisher.Mono;

/**
 * A claimed partition's session. Confined to its receiver's thread.
 *
 * <p>The service does not count a delivery whose session was closed, as a crash may do. So the session's state counts
 * the owners in a row that began at the same message: its sequence number, a space, and the count. That is part of the
 * stored format.
 */
final class Partition {
    private static final Pattern STATE = Pattern.compile("([0-9]+) ([0-9]{1,9})");

    private final Namespace namespace;
    private final Tenancy tenancy;
    private final int number;
    private int takeovers;

    /** How many more messages the last owner may have held. */
    private int inherited;

    Partition(Namespace namespace, Tenancy tenancy, int number, int mostHeld) {
        this.namespace = namespace;
        this.tenancy = tenancy;
        this.number = number;
        this.inherited = mostHeld;
    }

    Tenancy tenancy() {
        return tenancy;
    }

    /** Moves what has come to the list. The first time, it blocks to count the takeover. */
    void take(List<Delivery> into) {
        Feed feed = tenancy.feed();
        ServiceBusReceivedMessage first = feed.next();
        if (first != null) {
            if (takeovers == 0) {
                takeovers = namespace.get(Faults.Action.listen(feed.source()), countTakeover(feed.client(), first));
            }
            inherited -= feed.take(inherited, number, takeovers, into);
            if (inherited == 0) {
                feed.take(Integer.MAX_VALUE, number, 0, into);
            }
        }
    }

    private static Mono<Integer> countTakeover(ServiceBusReceiverAsyncClient session, ServiceBusReceivedMessage first) {
        String start = Long.toString(first.getSequenceNumber());
        return Mono.defer(() -> Sessions.state(session))
                .map(STATE::matcher)
                .map(state ->
                        state.matches() && state.group(1).equals(start) ? Integer.parseInt(state.group(2)) + 1 : 1)
                .flatMap(count -> session.setSessionState((start + " " + count).getBytes(UTF_8))
                        .thenReturn(count))
                // A full entity takes no state, and must still be read.
                .onErrorReturn(
                        failure -> Faults.is(
                                failure,
                                AmqpErrorCondition.RESOURCE_LIMIT_EXCEEDED,
                                AmqpErrorCondition.SERVER_BUSY_ERROR),
                        1);
    }
}

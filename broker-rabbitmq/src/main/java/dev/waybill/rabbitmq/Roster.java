package dev.waybill.rabbitmq;

import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import dev.waybill.spi.TransportException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One receiver's membership of its group, and its locks. Each is a consumer on an empty queue, which the server counts
 * and removes when the connection ends. Confined to the receiver's thread.
 */
final class Roster {
    private static final Duration UNUSED = Duration.ofMinutes(1);
    private static final int MEMBERSHIP = -1;

    private final Link link;
    private final ScratchQueues scratch;

    private final String topic;
    private final String group;
    private final String action;
    private final Map<Integer, Seat> seats = new ConcurrentHashMap<>();
    private final Set<Integer> lapsed = ConcurrentHashMap.newKeySet();
    private @Nullable Channel channel;

    private record Seat(String queue, String consumer) {}

    Roster(Link link, ScratchQueues scratch, String topic, String group) {
        this.link = link;
        this.scratch = scratch;

        this.topic = topic;
        this.group = group;
        this.action = "share the partitions of %s in the group %s".formatted(quote(topic), quote(group));
    }

    /** How many members a group has, without joining it. */
    static int count(ScratchQueues scratch, String topic, String group) {
        return scratch.declare(Names.members(topic, group), UNUSED).getConsumerCount();
    }

    void open(Consumer<TransportException> whenClosed) {
        channel = link.open();
        channel.addShutdownListener(signal -> whenClosed.accept(Faults.translate(action, signal)));
    }

    /** Joins if it has not, and counts the members. */
    int members() {
        AMQP.Queue.DeclareOk queue = scratch.declare(Names.members(topic, group), UNUSED);
        Seat seat = seats.get(MEMBERSHIP);
        if (seat != null && seat.queue().equals(queue.getQueue())) {
            return queue.getConsumerCount();
        }
        unlock(MEMBERSHIP);
        return sit(MEMBERSHIP, queue.getQueue());
    }

    /**
     * Takes a number if nobody has it. Two that sit down at once both see the other, and both leave. An exclusive
     * consumer would do too, but each refusal would close the channel and be an error in the server's log.
     */
    boolean lock(int number) {
        AMQP.Queue.DeclareOk queue = scratch.declare(Names.claim(topic, group, number), UNUSED);
        lapsed.remove(number);
        boolean alone = queue.getConsumerCount() == 0 && sit(number, queue.getQueue()) == 1;
        if (!alone) {
            unlock(number);
        }
        return alone;
    }

    void unlock(int number) {
        Seat seat = seats.remove(number);
        if (seat != null) {
            Link.call(requireNonNull(channel), action, open -> {
                open.basicCancel(seat.consumer());
                return seat;
            });
        }
    }

    /** The locks whose queues have gone since the last call. */
    Set<Integer> takeLapsed() {
        Set<Integer> gone = Set.copyOf(lapsed);
        lapsed.removeAll(gone);
        return gone;
    }

    void close() {
        link.close(Stream.ofNullable(channel).toList());
    }

    /** Returns how many consumers the queue then has. */
    private int sit(int number, String queue) {
        Seat seat = new Seat(queue, UUID.randomUUID().toString());
        seats.put(number, seat);
        return Link.call(requireNonNull(channel), action, open -> {
            open.basicConsume(queue, true, seat.consumer(), (tag, message) -> {}, cancelled -> {
                if (seats.remove(number, seat)) {
                    lapsed.add(number);
                }
            });
            return open.queueDeclarePassive(queue).getConsumerCount();
        });
    }
}

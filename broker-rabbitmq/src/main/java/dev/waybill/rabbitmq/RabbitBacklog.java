package dev.waybill.rabbitmq;

import static dev.waybill.spi.Text.quote;

import com.rabbitmq.client.AMQP;
import dev.waybill.MessagingNotSupportedException;
import dev.waybill.spi.Backlog;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts and shows dead letters. AMQP cannot browse, so peeking takes them and hands them back. Thread-safe. */
final class RabbitBacklog implements Backlog {
    private static final Duration RETRY = Duration.ofMillis(10);

    /** How long a count waits for a reader to hand back what it holds. */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    /** A quorum queue that takes this long to count is reported as empty. */
    private static final Duration SERVER_PATIENCE = Duration.ofMillis(250);

    private static final long BUFFER_BYTES = 8 << 20;

    private final Link link;

    RabbitBacklog(Link link) {
        this.link = link;
    }

    @Override
    public long count(Destination topic, String group) {
        Deadline deadline = link.deadline();
        link.await(deadline);
        Deadline patience = Deadline.after(PATIENCE);
        do {
            Deadline prompt = Deadline.after(SERVER_PATIENCE);
            AMQP.Queue.DeclareOk queue = link.look(topic.name());
            boolean credible = queue.getMessageCount() > 0 || !prompt.hasPassed();
            if (credible && (queue.getConsumerCount() == 0 || patience.hasPassed())) {
                return Integer.toUnsignedLong(queue.getMessageCount());
            }
        } while (Link.pause(deadline, RETRY));
        throw busy(topic);
    }

    @Override
    public List<Delivery> peek(Destination topic, String group, int max) {
        Deadline deadline = link.deadline();
        do {
            long wanted = Math.min(max, count(topic, group));
            if (wanted > LetterReceiver.PREFETCH) {
                throw new MessagingNotSupportedException(
                        RabbitTransport.BROKER,
                        "peek at more than the oldest %d dead letters without reordering them"
                                .formatted(LetterReceiver.PREFETCH));
            }
            List<Delivery> letters = wanted == 0 ? List.of() : borrow(topic.name(), (int) wanted);
            if (wanted == 0 || !letters.isEmpty()) {
                return letters;
            }
        } while (Link.pause(deadline, RETRY));
        throw busy(topic);
    }

    /** The oldest letters, or none if another reader has the queue. */
    private List<Delivery> borrow(String queue, int wanted) {
        Intake intake = new Intake(BUFFER_BYTES);
        QueueReader reader = new QueueReader(link.open(), queue, 0, intake);
        try {
            reader.consume(LetterReceiver.PREFETCH);
            reader.catchUp();
            intake.throwIfFailed();
            return Stream.<@Nullable Delivery>generate(reader::take)
                    .limit(wanted)
                    .takeWhile(Objects::nonNull)
                    .toList();
        } finally {
            link.close(List.of(reader.release()));
        }
    }

    private static TransportException busy(Destination topic) {
        return new TransportException(
                Fault.UNAVAILABLE,
                "The queue %s is busy. Another process may be going through it; try again when it has finished."
                        .formatted(quote(topic.name())));
    }
}

package dev.waybill.rabbitmq;

import dev.waybill.MessagingNotSupportedException;
import dev.waybill.spi.Backlog;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import java.time.Duration;
import java.util.List;

/** Counts and shows dead letters. Thread-safe. */
final class RabbitBacklog implements Backlog {
    private static final Duration RETRY = Duration.ofMillis(10);

    /** How long a count waits for a reader to hand back what it holds. */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private final Link link;
    private final QuorumQueues quorum;

    RabbitBacklog(Link link, QuorumQueues quorum) {
        this.link = link;
        this.quorum = quorum;
    }

    @Override
    public long count(Destination topic, String group) {
        link.await(link.deadline());
        return Integer.toUnsignedLong(
                quorum.look(topic.name(), Deadline.after(PATIENCE)).getMessageCount());
    }

    @Override
    public List<Delivery> peek(Destination topic, String group, int max) {
        Deadline deadline = link.deadline();
        do {
            long wanted = Math.min(max, count(topic, group));
            if (wanted > Loan.LARGEST) {
                throw new MessagingNotSupportedException(
                        RabbitTransport.BROKER,
                        "peek at more than the oldest %d dead letters without reordering them".formatted(Loan.LARGEST));
            }
            List<Delivery> letters = wanted == 0 ? List.of() : borrow(topic.name(), (int) wanted);
            if (wanted == 0 || !letters.isEmpty()) {
                return letters;
            }
        } while (Link.pause(deadline, RETRY));
        throw QuorumQueues.busy(topic.name());
    }

    private List<Delivery> borrow(String queue, int wanted) {
        try (Loan loan = new Loan(link, queue)) {
            return List.copyOf(loan.take(wanted));
        }
    }
}

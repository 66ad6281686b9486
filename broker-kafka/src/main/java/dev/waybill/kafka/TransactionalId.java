package dev.waybill.kafka;

import static dev.waybill.kafka.Calls.millisLeft;

import dev.waybill.TransactionFencedException;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTransactionsOptions;
import org.apache.kafka.common.errors.TransactionalIdNotFoundException;

/**
 * An instance's hold on its transactional id. Not thread-safe.
 *
 * <p>Kafka gives the same errors to a producer whose id was taken and to one whose transaction timed out, and a new
 * producer would take the id back in either case. What it does tell is the holder's transaction timeout. So each holder
 * adds some milliseconds to that, which differ from its predecessor's, and knows itself by them.
 */
final class TransactionalId {
    private static final int MARKS = 1000;
    /** A rival first has the open transaction aborted, and takes the id on a later try. */
    private static final Duration TAKEOVER = Duration.ofSeconds(2);

    private final Admin admin;
    private final String id;
    private final boolean shareable;
    private final int leastTimeoutMs;
    private int timeoutMs;
    private boolean held;
    private boolean fenced;
    private Deadline doubted = Deadline.after(Duration.ZERO);

    TransactionalId(Cluster cluster) {
        ClientSettings settings = cluster.settings();
        admin = cluster.admin();
        shareable = settings.transactionalId().isPresent();
        id = settings.transactionalId().orElseGet(() -> "waybill." + settings.name() + "." + UUID.randomUUID());
        leastTimeoutMs = settings.transactionTimeoutMs();
        timeoutMs = leastTimeoutMs;
    }

    String text() {
        return id;
    }

    /** Returns the timeout for a new producer to take the id with, unless a rival has taken it from this instance. */
    int claim(Deadline deadline) {
        if (shareable && !held) {
            OptionalLong predecessor = holder(deadline);
            do {
                timeoutMs = leastTimeoutMs + ThreadLocalRandom.current().nextInt(1, MARKS);
            } while (predecessor.equals(OptionalLong.of(timeoutMs)));
        } else if (shareable && !fenced) {
            fenced = hasRival(deadline);
        }
        if (fenced) {
            var cause = new TransactionFencedException(id, null);
            throw new TransportException(Fault.REFUSED, String.valueOf(cause.getMessage()), cause);
        }
        return timeoutMs;
    }

    /** A producer has taken the id. */
    void taken() {
        held = true;
    }

    /** Kafka has disowned the producer, perhaps for a rival. */
    void doubt() {
        doubted = Deadline.after(TAKEOVER);
    }

    private boolean hasRival(Deadline deadline) {
        OptionalLong holder = holder(deadline);
        while (holder.equals(OptionalLong.of(timeoutMs)) && !doubted.hasPassed()) {
            Calls.pause();
            holder = holder(deadline);
        }
        return holder.orElse(timeoutMs) != timeoutMs;
    }

    /** Empty if the id is new, or has expired. */
    private OptionalLong holder(Deadline deadline) {
        var options = new DescribeTransactionsOptions().timeoutMs(millisLeft(deadline));
        try {
            return OptionalLong.of(
                    Calls.await(admin.describeTransactions(List.of(id), options).description(id))
                            .transactionTimeoutMs());
        } catch (TransactionalIdNotFoundException e) {
            return OptionalLong.empty();
        }
    }
}

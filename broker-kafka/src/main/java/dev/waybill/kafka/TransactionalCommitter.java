package dev.waybill.kafka;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.spi.Causes;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.jspecify.annotations.Nullable;

/**
 * Commits a member's progress in transactions only, together with what its handlers sent. Messages count as finished
 * from before their transaction, so after a failure it never commits again.
 */
final class TransactionalCommitter implements Committer {
    /** Progress without messages is only past markers and aborted records, and matters to nothing but the lag. */
    private static final Duration IDLE_INTERVAL = Duration.ofMillis(500);

    private final Reader reader;
    private final KafkaTransactions transactions;
    private final Trimmer trimmer;
    private List<Delivery> done = List.of();
    private Map<Destination, List<Parcel>> sends = Map.of();
    private Deadline due = Deadline.after(IDLE_INTERVAL);
    private @Nullable ConsumerGroupMetadata outdated;
    private @Nullable RuntimeException failure;

    TransactionalCommitter(Reader reader, KafkaTransactions transactions, Trimmer trimmer) {
        this.reader = reader;
        this.transactions = transactions;
        this.trimmer = trimmer;
    }

    /** Sets what the next commit holds. */
    void stage(List<Delivery> done, Map<Destination, List<Parcel>> sends) {
        this.done = done;
        this.sends = sends;
        RecordDelivery.finish(done);
    }

    /** Ends it, and returns the first reason that it was given. */
    RuntimeException fail(RuntimeException why) {
        failure = requireNonNullElse(failure, why);
        return failure;
    }

    @Override
    public boolean commitIfDue() {
        if (failure != null || due.hasPassed()) {
            try {
                commitNow(transactions.deadline());
            } catch (RebalanceInProgressException e) {
                due = Deadline.after(IDLE_INTERVAL);
            }
        }
        return reader.hasUnconfirmed();
    }

    @Override
    public void commitNow(Deadline deadline) {
        if (failure != null) {
            throw failure;
        }
        if (!RecordDelivery.areFrom(reader.shards(), done)) {
            throw fail(new TransportException(
                    Fault.UNAVAILABLE, "Could not commit a transaction: another member has taken its partition."));
        }
        if (sends.isEmpty() && !reader.hasUnconfirmed()) {
            return;
        }
        // Kafka checks this against the group, which is what shuts out a member that has lost its partitions.
        ConsumerGroupMetadata member = reader.consumer().groupMetadata();
        if (!member.equals(outdated)) {
            Commit commit = new Commit(reader.shards(), false);
            if (commit(commit, member, deadline)) {
                commit.confirmed();
                trimmer.confirmed(commit);
                stage(List.of(), Map.of());
                due = Deadline.after(IDLE_INTERVAL);
                return;
            }
            outdated = member;
        }
        throw new RebalanceInProgressException("The group is rebalancing");
    }

    /** Returns false if nothing was stored because the group has moved on. */
    private boolean commit(Commit commit, ConsumerGroupMetadata member, Deadline deadline) {
        try {
            transactions.commit(sends, new TransactionalProducer.Offsets(commit.offsets, member), deadline);
            return true;
        } catch (RuntimeException e) {
            if (e instanceof TransportException why
                    && why.fault() != Fault.OUTCOME_UNKNOWN
                    && Causes.of(e).anyMatch(CommitFailedException.class::isInstance)) {
                return false;
            }
            throw fail(e);
        }
    }
}

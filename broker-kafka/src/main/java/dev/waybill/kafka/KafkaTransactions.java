package dev.waybill.kafka;

import static dev.waybill.spi.Text.quote;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.waybill.Compression;
import dev.waybill.TransactionFencedException;
import dev.waybill.kafka.TransactionalProducer.Offsets;
import dev.waybill.kafka.TransactionalProducer.Written;
import dev.waybill.spi.Causes;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.Transactions;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidPidMappingException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Runs an instance's transactions, one at a time, on a producer that is made on first use. After any failure the
 * producer is replaced, so no state that it can get into outlasts one transaction.
 */
final class KafkaTransactions implements Transactions, AutoCloseable {
    private static final String ACTION = "commit a transaction";

    private final Cluster cluster;
    private final Watch watch;
    private final Topics topics;
    private final ReentrantLock turn = new ReentrantLock(true);
    private volatile @Nullable TransactionalProducer producer;
    private volatile boolean closed;
    /** Whether a failed transaction may still be open. */
    private volatile boolean abandoned;

    // Guarded by the turn.
    private final TransactionalId id;
    private final Set<String> writable = new HashSet<>();
    private Compression compression;
    private int smallestLimit = Integer.MAX_VALUE;

    KafkaTransactions(Cluster cluster, Watch watch, Topics topics) {
        this.cluster = cluster;
        this.watch = watch;
        this.topics = topics;
        id = new TransactionalId(cluster);
        compression = cluster.settings().compression();
    }

    /** When a transaction that starts now must have its outcome. */
    Deadline deadline() {
        return Deadline.after(cluster.settings().sendTimeout());
    }

    @Override
    public void prepare() {
        Deadline deadline = Deadline.after(cluster.settings().connectTimeout());
        inTurn("take the transactional id " + quote(id.text()), deadline, () -> producer(deadline));
    }

    /** Ends a transaction that an outage left open, which Kafka would do only after its timeout. */
    void endAbandoned() {
        try {
            if (abandoned) {
                prepare();
            }
        } catch (TransportException e) {
            // The next transaction reports it.
        }
    }

    @Override
    public void commit(Map<Destination, List<Parcel>> sends) {
        commit(sends, null, deadline());
    }

    /** As {@link #commit(Map)}, with a member's offsets. */
    void commit(Map<Destination, List<Parcel>> sends, @Nullable Offsets offsets, Deadline deadline) {
        inTurn(ACTION, deadline, () -> {
                    try {
                        return attempt(sends, offsets, deadline);
                    } catch (KafkaException e) {
                        if (!isDisowned(e) || deadline.hasPassed()) {
                            throw e;
                        }
                        // Nothing was committed. Making a new producer shows whether the id expired or was taken.
                        return attempt(sends, offsets, deadline);
                    }
                })
                .forEach(Written::report);
    }

    @Override
    public void close() {
        closed = true;
        TransactionalProducer current = producer;
        if (current != null) {
            current.close(Channel.CLOSE_GRACE);
        }
    }

    /** Throws Kafka's own exceptions only if nothing is committed. */
    private List<Written> attempt(Map<Destination, List<Parcel>> sends, @Nullable Offsets offsets, Deadline deadline) {
        boolean committing = false;
        try {
            suit(sends, deadline);
            TransactionalProducer current = producer(deadline);
            List<Written> written = current.write(sends, offsets, deadline);
            committing = true;
            current.commit(deadline);
            return written;
        } catch (RuntimeException e) {
            if (isDisowned(e)) {
                id.doubt();
            }
            discard();
            abandoned = true;
            writable.clear();
            throw committing ? unknown(e, deadline) : e;
        }
    }

    /**
     * A commit's failure, which names the rival if one has taken the id. An earlier try of it may have gone through.
     */
    private TransportException unknown(RuntimeException failure, Deadline deadline) {
        try {
            if (isDisowned(failure)) {
                id.claim(deadline);
            }
        } catch (TransportException | KafkaException e) {
            if (e.getCause() instanceof TransactionFencedException fenced) {
                return new TransportException(Fault.OUTCOME_UNKNOWN, String.valueOf(fenced.getMessage()), fenced);
            }
        }
        return new TransportException(
                Fault.OUTCOME_UNKNOWN,
                String.valueOf(cluster.faults().translate(ACTION, failure).getMessage()),
                failure);
    }

    /** A producer has one compression and one size of batch, so it is replaced where those do not suit. */
    private void suit(Map<Destination, List<Parcel>> sends, Deadline deadline) {
        int limit = smallestLimit;
        for (Destination topic : sends.keySet()) {
            if (!writable.contains(topic.name())) {
                cluster.call(
                        Channel.action(topic.name()),
                        unused -> cluster.describe(topic.name(), AclOperation.WRITE, deadline));
                limit = Math.min(limit, topics.limit(topic.name(), deadline));
                writable.add(topic.name());
            }
        }
        Compression wanted = sends.values().stream()
                .flatMap(List::stream)
                .map(Parcel::compression)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(compression);
        if (wanted != compression
                || cluster.settings().batchBytes(limit) < cluster.settings().batchBytes(smallestLimit)) {
            discard();
        }
        compression = wanted;
        smallestLimit = limit;
    }

    private TransactionalProducer producer(Deadline deadline) {
        discardIfOutdated();
        TransactionalProducer current = producer;
        if (current != null && !closed) {
            return current;
        }
        Map<String, Object> settings =
                cluster.settings().transactionalProducer(id.text(), id.claim(deadline), smallestLimit, compression);
        current = new TransactionalProducer(cluster, watch, settings, this::discardIfOutdated);
        producer = current;
        try {
            if (closed) {
                throw new TransportException(Fault.UNAVAILABLE, "The connection to Kafka is closed.");
            }
            current.init(deadline);
        } catch (RuntimeException e) {
            producer = null;
            current.close(Duration.ZERO);
            throw e;
        }
        id.taken();
        abandoned = false;
        return current;
    }

    /** Any thread. It leaves a transaction that is under way alone. */
    private void discardIfOutdated() {
        if (turn.tryLock()) {
            try {
                TransactionalProducer current = producer;
                if (current != null && current.isOutdated()) {
                    producer = null;
                    current.close(Duration.ZERO);
                }
            } finally {
                turn.unlock();
            }
        }
    }

    private void discard() {
        TransactionalProducer current = producer;
        producer = null;
        if (current != null) {
            current.close(Channel.CLOSE_GRACE);
        }
    }

    private <T> T inTurn(String action, Deadline deadline, Supplier<T> work) {
        try {
            if (!turn.tryLock(deadline.nanosLeft(), NANOSECONDS)) {
                throw new TimeoutException("Earlier transactions have not ended");
            }
            try {
                return work.get();
            } finally {
                turn.unlock();
            }
        } catch (InterruptedException e) {
            throw cluster.faults().translate(action, new InterruptException(e));
        } catch (KafkaException | IllegalStateException e) { // A producer that is closed meanwhile throws the second.
            throw cluster.faults().translate(action, e);
        }
    }

    /** Whether Kafka no longer knows the producer as the id's holder, or has aborted its transaction. */
    private static boolean isDisowned(RuntimeException failure) {
        return Causes.of(failure)
                .anyMatch(cause -> cause instanceof ProducerFencedException
                        || cause instanceof InvalidProducerEpochException
                        || cause instanceof InvalidPidMappingException
                        || cause instanceof InvalidTxnStateException);
    }
}

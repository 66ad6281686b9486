package dev.waybill.kafka;

import static dev.waybill.spi.Text.quote;

import dev.waybill.StartAt;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.Receiver;
import dev.waybill.spi.ReceiverSpec;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.TimeoutException;

/** One member of a consumer group, on one topic. */
final class GroupReceiver implements Receiver {
    private static final Duration REJOIN_POLL = Duration.ofMillis(20);
    private static final Duration PROMPTLY = Duration.ofSeconds(2);

    private final Cluster cluster;
    private final String subject;
    private final DeferringOwnership ownership;
    private final Reader reader;
    private final Trimmer trimmer;
    private final KafkaTransactions transactions;
    private final Presence presence;
    private Committer committer;
    private boolean closing;
    private boolean lostAcknowledgements;

    GroupReceiver(
            Cluster cluster,
            Watch watch,
            KafkaTransactions transactions,
            TopicDescription topic,
            ReceiverSpec spec,
            String group,
            Ownership engine) {
        this.cluster = cluster;
        this.transactions = transactions;
        subject = "the topic %s as the group %s".formatted(quote(topic.name()), quote(group));
        ownership = new DeferringOwnership(engine);
        reader = new Reader(cluster, watch, topic, spec, ownership);
        trimmer = new Trimmer(cluster.admin(), spec.topic());
        committer = new PlainCommitter(reader, trimmer);
        presence = new Presence(cluster, watch, group, reader.consumer());
        reader.consumer().subscribe(List.of(topic.name()), new Rebalances());
    }

    @Override
    public List<Delivery> poll(Set<Integer> paused, Duration maxWait) {
        try {
            ownership.resume();
            boolean unconfirmed = committer.commitIfDue();
            trimmer.trimIfDue();
            return reader.poll(paused, unconfirmed ? Reader.shorter(maxWait, Committer.INTERVAL) : maxWait);
        } catch (KafkaException e) {
            throw cluster.faults().translate("read " + subject, e);
        } finally {
            ownership.defer();
        }
    }

    @Override
    public void wake() {
        reader.wake();
    }

    @Override
    public void ack(List<Delivery> done) {
        RecordDelivery.finish(done);
    }

    @Override
    public void commit(List<Delivery> done, Map<Destination, List<Parcel>> sends) {
        Deadline deadline = transactions.deadline();
        Committer earlier = committer;
        TransactionalCommitter transactional = earlier instanceof TransactionalCommitter same
                ? same
                : new TransactionalCommitter(reader, transactions, trimmer);
        committer = transactional;
        try {
            if (earlier instanceof PlainCommitter plain) {
                plain.retire(deadline);
            }
            transactional.stage(done, sends);
            commitThroughRebalances(deadline);
        } catch (RuntimeException e) {
            throw transactional.fail(cluster.faults().translate("commit " + subject, e));
        }
    }

    @Override
    public void flush() {
        lostAcknowledgements = false;
        cluster.call("commit " + subject, deadline -> {
            commitThroughRebalances(deadline);
            return true;
        });
        trimmer.trim();
        if (lostAcknowledgements) {
            throw new TransportException(
                    Fault.UNAVAILABLE, "Could not commit " + subject + ": Kafka has evicted this member.");
        }
    }

    @Override
    public boolean isAttached() {
        return presence.isAttached() && !reader.watched().isDeleted();
    }

    @Override
    public void close() {
        closing = true;
        presence.close();
        reader.close();
    }

    private void commitThroughRebalances(Deadline deadline) {
        while (true) {
            try {
                committer.commitNow(deadline);
                return;
            } catch (RebalanceInProgressException e) {
                if (ownership.isInsidePoll() || deadline.hasPassed()) {
                    throw new KafkaException(e.getMessage());
                }
                // Only polling completes the rebalance. Partitions that it takes away are committed on the way.
                reader.fetch(partition -> true, REJOIN_POLL);
            }
        }
    }

    private final class Rebalances implements ConsumerRebalanceListener {
        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
            if (closing) {
                return;
            }
            if (!partitions.isEmpty()) {
                var commits = commits(Set.copyOf(partitions));
                // One without a commit was added after the group was declared, or its commit has expired.
                List<TopicPartition> unread = partitions.stream()
                        .filter(partition -> commits.get(partition) == null)
                        .toList();
                cluster.offsets(
                                unread,
                                StartAt.earliest(),
                                Deadline.after(cluster.settings().connectTimeout()))
                        .forEach((partition, oldest) ->
                                reader.add(partition, Progress.at(oldest)).markUnconfirmed());
                commits.forEach((partition, commit) -> {
                    if (commit != null) {
                        reader.add(partition, Progress.of(commit));
                    }
                });
                ownership.assigned(Reader.numbers(partitions));
            }
            presence.joined(reader.consumer().groupMetadata().memberId());
        }

        /** Kafka withholds them while a predecessor's transaction is open, which after a crash is until its timeout. */
        private Map<TopicPartition, OffsetAndMetadata> commits(Set<TopicPartition> partitions) {
            try {
                return reader.undisturbed(() -> reader.consumer().committed(partitions, PROMPTLY));
            } catch (TimeoutException withheld) {
                presence.joined(reader.consumer().groupMetadata().memberId());
                transactions.endAbandoned();
                return reader.undisturbed(() -> reader.consumer().committed(partitions));
            }
        }

        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            if (closing || partitions.isEmpty()) {
                return;
            }
            try {
                ownership.revoking(
                        Reader.numbers(partitions), cluster.settings().revokePatience());
                if (!ownership.isInsidePoll()) { // Otherwise the engine has just flushed.
                    committer.commitNow(Deadline.after(cluster.settings().connectTimeout()));
                }
            } finally {
                reader.remove(partitions);
            }
        }

        @Override
        public void onPartitionsLost(Collection<TopicPartition> partitions) {
            if (closing) {
                return;
            }
            presence.left();
            lostAcknowledgements |= reader.hasUnconfirmed();
            reader.remove(partitions);
            ownership.lost(Reader.numbers(partitions));
        }
    }
}

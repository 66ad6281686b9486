package dev.waybill.kafka;

import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.waybill.StartAt;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.Receiver;
import dev.waybill.spi.ReceiverSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the partitions that one consumer owns, whether a group assigned them or not. It is confined to one thread,
 * except for {@link #wake}, and throws Kafka's own exceptions.
 */
final class Reader implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Reader.class);
    private static final Duration CLOSE_TIMEOUT = Duration.ofMillis(900);
    /** Room comes with acknowledgements, which the engine hands over between polls. */
    private static final Duration ROOM_WAIT = Duration.ofMillis(10);
    /** A partition that stays full for longer is slow enough for its window to outlast an idle fetch. */
    private static final long BRIEFLY_NANOS = Duration.ofMillis(50).toNanos();
    /** A longer run of finished offsets is jumped over rather than read. */
    private static final long WORTH_A_SEEK = 10_000;

    private final Cluster cluster;
    private final Destination topic;
    private final TopicDescription description;
    private final Ownership ownership;
    private final Consumer<byte[], byte[]> consumer;
    private final Watch.Watched watched;
    private final Map<TopicPartition, Shard> shards = new HashMap<>();
    private final AtomicBoolean woken = new AtomicBoolean();
    private volatile boolean wakeable;

    Reader(Cluster cluster, Watch watch, TopicDescription description, ReceiverSpec spec, Ownership ownership) {
        this.cluster = cluster;
        this.ownership = ownership;
        topic = spec.topic();
        this.description = description;
        consumer = cluster.newConsumer(topic.name(), description, spec);
        watched = watch.add(description, this::wake);
    }

    Consumer<byte[], byte[]> consumer() {
        return consumer;
    }

    Watch.Watched watched() {
        return watched;
    }

    Collection<Shard> shards() {
        return shards.values();
    }

    /** Whether there is progress that the broker has not confirmed. */
    boolean hasUnconfirmed() {
        return shards.values().stream().anyMatch(Shard::isUnconfirmed);
    }

    /** Starts reading a partition that the consumer has been assigned. */
    Shard add(TopicPartition partition, Progress progress) {
        Shard shard = new Shard(partition, progress);
        shards.put(partition, shard);
        consumer.seek(partition, progress.offset());
        return shard;
    }

    /** Forgets partitions, with whatever was fetched from them. */
    void remove(Collection<TopicPartition> partitions) {
        partitions.forEach(shards::remove);
    }

    /** See {@link Receiver#poll}. */
    List<Delivery> poll(Set<Integer> paused, Duration maxWait) {
        Duration wait = maxWait;
        for (Shard shard : shards.values()) {
            if (shard.isWaiting() && !paused.contains(shard.partition.partition())) {
                wait = shorter(wait, shard.canRelease() ? Duration.ZERO : ROOM_WAIT);
            }
        }
        boolean expectsRoom = expectsRoom(paused);
        List<Delivery> deliveries = new ArrayList<>(
                expectsRoom ? fetch(partition -> true, shorter(wait, ROOM_WAIT)) : fetch(paused::contains, wait));
        for (Shard shard : shards.values()) {
            if (!paused.contains(shard.partition.partition())) {
                shard.release(deliveries);
                if (!shard.isWaiting() && shard.tracker.wanted() - shard.position() > WORTH_A_SEEK) {
                    seek(shard, shard.tracker.wanted());
                }
            }
        }
        return deliveries;
    }

    /**
     * Whether a partition has only just filled its window, and the others have next to nothing to fetch. A fetch for
     * those would wait on the broker, and the busy one could not be fetched meanwhile, which would cap its rate at one
     * fetch for each such wait.
     */
    private boolean expectsRoom(Set<Integer> full) {
        long now = System.nanoTime();
        boolean justFilled = false;
        for (Shard shard : shards.values()) {
            if (full.contains(shard.partition.partition())) {
                long since = shard.fullSince.orElse(now);
                shard.fullSince = OptionalLong.of(since);
                justFilled |= now - since < BRIEFLY_NANOS;
            } else {
                shard.fullSince = OptionalLong.empty();
            }
        }
        return justFilled
                && shards.values().stream()
                        .filter(shard -> shard.fullSince.isEmpty())
                        .allMatch(shard -> undisturbed(() -> consumer.currentLag(shard.partition))
                                        .orElse(Long.MAX_VALUE)
                                <= ClientSettings.MAX_POLL_RECORDS);
    }

    /** Lets the consumer work, and keeps what it returns for {@link #poll}. Returns how many records that is. */
    int fetch(IntPredicate paused, Duration maxWait) {
        if (watched.isDeleted()) {
            throw Faults.deleted(topic.name());
        }
        for (Shard shard : shards.values()) {
            setPaused(shard, shard.isWaiting() || paused.test(shard.partition.partition()));
        }
        ConsumerRecords<byte[], byte[]> records;
        try {
            records = pollUnlessWoken(maxWait);
        } catch (OffsetOutOfRangeException e) {
            e.partitions().forEach(partition -> recover(partition, e));
            return 0;
        }
        // An interceptor may drop the next offsets.
        Map<TopicPartition, OffsetAndMetadata> next = records.nextOffsets();
        for (Shard shard : shards.values()) {
            List<ConsumerRecord<byte[], byte[]>> fetched = records.records(shard.partition);
            OffsetAndMetadata position = next.get(shard.partition);
            if (position != null) {
                shard.fetched(fetched, position.offset());
            } else if (!fetched.isEmpty()) {
                shard.fetched(fetched, fetched.get(fetched.size() - 1).offset() + 1);
            }
        }
        return records.count();
    }

    /** See {@link Receiver#wake}. */
    void wake() {
        woken.set(true);
        if (wakeable) {
            consumer.wakeup();
        }
    }

    /** Makes a blocking call on the consumer that {@link #wake} does not cut short. The call may be repeated. */
    <T> T undisturbed(Supplier<T> call) {
        boolean wasWakeable = wakeable;
        wakeable = false;
        try {
            while (true) {
                try {
                    return call.get();
                } catch (WakeupException late) {
                    // It was meant for a poll, and the flag remembers it.
                }
            }
        } finally {
            wakeable = wasWakeable;
            if (wasWakeable && woken.get()) {
                consumer.wakeup();
            }
        }
    }

    @Override
    public void close() {
        watched.close();
        close(consumer);
    }

    /** Leaves the group if the broker answers soon, and releases the consumer in any case. */
    static void close(Consumer<?, ?> consumer) {
        try {
            Faults.despiteInterrupt(() -> consumer.close(CloseOptions.timeout(CLOSE_TIMEOUT)));
        } catch (KafkaException e) {
            log.debug("A consumer did not close cleanly.", e);
        }
    }

    static Set<Integer> numbers(Collection<TopicPartition> partitions) {
        return partitions.stream().map(TopicPartition::partition).collect(Collectors.toUnmodifiableSet());
    }

    static Duration shorter(Duration one, Duration other) {
        return one.compareTo(other) <= 0 ? one : other;
    }

    private ConsumerRecords<byte[], byte[]> pollUnlessWoken(Duration maxWait) {
        wakeable = true;
        try {
            return consumer.poll(woken.getAndSet(false) ? Duration.ZERO : maxWait);
        } catch (WakeupException e) {
            woken.set(false);
            return ConsumerRecords.empty();
        } finally {
            wakeable = false;
        }
    }

    private void setPaused(Shard shard, boolean paused) {
        if (paused != shard.paused) {
            if (paused) {
                consumer.pause(List.of(shard.partition));
            } else {
                consumer.resume(List.of(shard.partition));
            }
            shard.paused = paused;
        }
    }

    private void seek(Shard shard, long offset) {
        consumer.seek(shard.partition, offset);
        shard.fetched(List.of(), offset);
        shard.tracker.skipTo(offset);
    }

    /** Finds a new position for a partition whose log no longer holds the old one. */
    private void recover(TopicPartition partition, OffsetOutOfRangeException failure) {
        Deadline deadline = Deadline.after(cluster.settings().connectTimeout());
        if (!cluster.stillHas(description, deadline)) {
            throw Faults.deleted(topic.name());
        }
        Shard shard = requireNonNull(shards.get(partition));
        long oldest = requireNonNull(cluster.offsets(List.of(partition), StartAt.earliest(), deadline)
                .get(partition));
        if (oldest > shard.position()) {
            long wanted = shard.tracker.wanted();
            // From the other kinds, only what is settled or has become worthless is removed.
            if (wanted < oldest && topic.kind() == Kind.TOPIC) {
                ownership.trimmed(
                        "Kafka removed offsets %d to %d of partition %d of the topic %s before they were read."
                                .formatted(wanted, oldest - 1, partition.partition(), quote(topic.name())));
            }
            seek(shard, oldest);
            return;
        }
        // The log is shorter than it was, so its offsets will be given to other messages.
        OffsetAndMetadata fork = failure instanceof LogTruncationException truncation
                ? truncation.divergentOffsets().get(partition)
                : null;
        long restart = fork == null
                ? oldest
                : Math.min(fork.offset(), shard.tracker.progress().offset());
        log.warn(
                "Partition {} of the topic {} ends before offset {}. Reading it again from {}.",
                partition.partition(),
                quote(topic.name()),
                shard.position(),
                restart);
        ownership.lost(Set.of(partition.partition()));
        add(partition, Progress.at(restart)).markUnconfirmed();
        ownership.assigned(Set.of(partition.partition()));
    }
}

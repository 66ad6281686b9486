package dev.waybill.kafka;

import dev.waybill.spi.Delivery;
import java.util.List;
import java.util.OptionalLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * One ownership of one partition. Fetched records wait here while the engine wants none, or while a commit could not
 * describe any more unfinished ones. Not thread-safe.
 */
final class Shard {
    final TopicPartition partition;
    final OffsetTracker tracker;
    /** Whether the consumer has it paused. */
    boolean paused;
    /** When the engine's window for it filled, on {@link System#nanoTime}; empty while there is room. */
    OptionalLong fullSince = OptionalLong.empty();

    private List<ConsumerRecord<byte[], byte[]>> waiting = List.of();
    private long position;
    /** The tracker's version that the broker has confirmed. */
    private long confirmedVersion;

    Shard(TopicPartition partition, Progress progress) {
        this.partition = partition;
        tracker = new OffsetTracker(progress);
        position = progress.offset();
    }

    /** The offset that the consumer reads next. */
    long position() {
        return position;
    }

    /** Takes what a poll returned, which may be nothing but a new position. Nothing may be waiting. */
    void fetched(List<ConsumerRecord<byte[], byte[]>> records, long next) {
        waiting = records;
        position = next;
    }

    /** Whether there is progress that the broker has not confirmed. */
    boolean isUnconfirmed() {
        return tracker.version() != confirmedVersion;
    }

    /** Notes that it did not start from the group's commit. */
    void markUnconfirmed() {
        confirmedVersion = -1;
    }

    void confirmed(long version) {
        confirmedVersion = Math.max(confirmedVersion, version);
    }

    boolean isWaiting() {
        return !waiting.isEmpty();
    }

    /** Whether a record is waiting and there is room for it. */
    boolean canRelease() {
        return isWaiting() && hasRoomFor(waiting.get(0).offset());
    }

    /** Delivers as many as there is room for. */
    void release(List<Delivery> out) {
        int size = waiting.size();
        boolean roomForAll = size == 0
                || tracker.hasRoom(
                        size, waiting.get(0).offset(), waiting.get(size - 1).offset());
        for (int i = 0; i < size; i++) {
            ConsumerRecord<byte[], byte[]> record = waiting.get(i);
            if (!roomForAll && !hasRoomFor(record.offset())) {
                waiting = i == 0 ? waiting : List.copyOf(waiting.subList(i, size));
                return;
            }
            int slot = tracker.take(record.offset());
            if (slot != OffsetTracker.NONE) {
                out.add(new RecordDelivery(record, tracker, slot));
            }
        }
        waiting = List.of();
        tracker.skipTo(position);
    }

    private boolean hasRoomFor(long offset) {
        tracker.skipTo(offset); // Inherited offsets that no longer exist must not take up the room.
        return tracker.hasRoom(1, offset, offset);
    }
}

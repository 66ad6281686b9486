package dev.waybill.kafka;

import java.time.Duration;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;

/**
 * Keeps a fast stream of unkeyed messages on one partition for a run, since few full batches cost less than many small
 * ones. A run is a small part of the stream so far, so bursts and slow publishers rotate with each message, and their
 * work is shared evenly.
 *
 * <p>Sending threads race on its fields. A lost update only changes the length of a run.
 */
final class Runs {
    /** A stream is fast from 20 MB a second. */
    private static final long MOST_NANOS_PER_BYTE = 50;
    /** What a fast stream may fall behind by, for a collection or a full send window. */
    private static final long SLACK_NANOS = Duration.ofMillis(50).toNanos();

    private static final long BURST_BYTES = 4L * ClientSettings.BATCH_BYTES;
    private static final int STREAM_PARTS = 16;

    private final LongSupplier clock;
    private int partition;
    private long room;
    private long streamBytes;
    /** The stream goes on if the next run starts by then. */
    private long due;

    Runs() {
        this(System::nanoTime);
    }

    Runs(LongSupplier clock) {
        this.clock = clock;
        due = clock.getAsLong();
    }

    /** The partition for a message of that size. Each run takes the next from the rotation. */
    int partition(int size, IntSupplier rotation) {
        if (room < size) {
            long now = clock.getAsLong();
            if (now - due > 0) {
                streamBytes = 0;
                due = now + SLACK_NANOS;
            }
            long run = Math.max(size, Math.min((streamBytes - BURST_BYTES) / STREAM_PARTS, ClientSettings.BATCH_BYTES));
            streamBytes += run;
            due = now + Math.min(due - now, SLACK_NANOS) + run * MOST_NANOS_PER_BYTE;
            room = run;
            partition = rotation.getAsInt();
        }
        room -= size;
        return partition;
    }
}

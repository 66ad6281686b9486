package dev.waybill.kafka;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Lingers only for a thread that is pouring messages in. Kafka's own {@code linger.ms} would tax every publish that is
 * waited for, and without any, a stream goes out in many small requests, which costs the client and the broker much of
 * their speed. So during a stream the producer's I/O thread rests once in each round trip, while the next batches fill.
 *
 * <p>Sending threads race on their fields. A lost update only moves a rest.
 */
final class Pacer {
    private static final long ROUND_TRIP_NANOS = Duration.ofMillis(5).toNanos();
    private static final int STRETCH = 32;

    private final long fullRequestBytes;

    // The sending threads'.
    private @Nullable Thread lastThread;
    private int streak;
    private long sentBytes;
    private long stretchStart;

    /** The latest {@link #STRETCH} sends in a row from one thread, as marks. */
    private volatile Stretch stretch = new Stretch(0, 0);

    // The I/O thread's.
    private long restedAt;
    private long restEndedNanos = System.nanoTime();

    private record Stretch(long start, long end) {}

    /** For a producer whose requests need no help to fill once this much is waiting. */
    Pacer(long fullRequestBytes) {
        this.fullRequestBytes = fullRequestBytes;
    }

    /** Counts a send, on its thread, and returns its mark: the bytes sent so far. */
    long sending(int bytes) {
        if (lastThread != Thread.currentThread()) {
            lastThread = Thread.currentThread();
            streak = 0;
            stretchStart = sentBytes;
        }
        sentBytes += bytes;
        if (++streak >= STRETCH) {
            stretch = new Stretch(stretchStart, sentBytes);
            streak = 0;
            stretchStart = sentBytes;
        }
        return sentBytes;
    }

    /** Rests the I/O thread if a whole stretch was sent behind this message, and more would fit. */
    void confirmed(long mark) {
        if (mark > restedAt) {
            Stretch latest = stretch;
            if (mark <= latest.start() && latest.end() - mark < fullRequestBytes) {
                restedAt = latest.end();
                LockSupport.parkNanos(restEndedNanos + ROUND_TRIP_NANOS - System.nanoTime());
                restEndedNanos = System.nanoTime();
            }
        }
    }
}

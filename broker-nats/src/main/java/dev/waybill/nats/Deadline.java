package dev.waybill.nats;

import java.time.Duration;

/** A moment on the monotonic clock. */
record Deadline(long nanoTime) {
    static Deadline after(Duration time) {
        return new Deadline(System.nanoTime() + time.toNanos());
    }

    static Deadline now() {
        return new Deadline(System.nanoTime());
    }

    long nanosLeft() {
        return nanoTime - System.nanoTime();
    }

    boolean hasPassed() {
        return nanosLeft() <= 0;
    }
}

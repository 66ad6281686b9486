package dev.waybill.cli;

import java.time.Duration;

/** The time since it was made or restarted. Thread-safe. */
final class Stopwatch {
    private volatile long start = System.nanoTime();

    void restart() {
        start = System.nanoTime();
    }

    Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - start);
    }

    double seconds() {
        return (System.nanoTime() - start) / 1e9;
    }

    boolean isPast(Duration limit) {
        return elapsed().compareTo(limit) >= 0;
    }
}

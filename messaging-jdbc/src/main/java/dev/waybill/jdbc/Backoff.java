package dev.waybill.jdbc;

import java.time.Duration;

/** Waits that double up to a limit. */
record Backoff(Duration first, Duration longest) {
    /** For a broker or a database that has failed. */
    static final Backoff AFTER_FAILURE = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(5));

    /** The wait after that many tries in a row, from 1. */
    long nanos(long tries) {
        return (long) Math.min(first.toNanos() * Math.pow(2, (double) (tries - 1)), (double) longest.toNanos());
    }
}

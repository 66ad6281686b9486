package dev.waybill.benchmarks;

/** What one round does. */
enum Work {
    /** Publishes a backlog, then consumes it. */
    THROUGHPUT,
    /** Publishes one message at a time, waiting for each. */
    BLOCKING,
    /** Consumes a backlog with a 5 ms handler. */
    SLOW,
    /** Asks and answers from 64 callers. */
    REQUESTS,
    /** Publishes a file with the command. */
    FILE,

    // The rest are features, each beside the plain way to do the same work.
    BATCHES,
    PULL,
    PATTERN,
    EXPIRY,
    CIRCUIT,
    DEDUP,
    RETRY,
    DELAY,
    WAITING,
    TRANSACTIONS,
    COMPRESSION,
    TOMBSTONES,
    BRIDGE,
    ADMIN;

    boolean isFeature() {
        return compareTo(BATCHES) >= 0;
    }
}

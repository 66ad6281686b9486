package dev.waybill.benchmarks;

/** What one round does. Each gives one or two measurements. */
enum Work {
    /** Publishes a backlog, then consumes it. */
    THROUGHPUT,
    /** Publishes one message at a time, waiting for each. */
    BLOCKING,
    /** Consumes a backlog with a 5 ms handler. */
    SLOW,
    /** Asks and answers from 64 callers. */
    REQUESTS
}

package dev.waybill.testservers.servicebus;

/** An error to inject. */
public enum Fault {
    /** Throttling: {@code com.microsoft:server-busy}, or HTTP 429. */
    SERVER_BUSY,
    /** {@code com.microsoft:timeout}, or HTTP 408. */
    TIMEOUT,
    /** {@code amqp:internal-error}, or HTTP 500. */
    INTERNAL_ERROR,
    /** {@code amqp:resource-limit-exceeded}, or HTTP 403. */
    QUOTA_EXCEEDED,
    /** {@code amqp:unauthorized-access}, or HTTP 401. */
    UNAUTHORIZED
}

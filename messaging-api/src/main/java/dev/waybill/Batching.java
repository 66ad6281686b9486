package dev.waybill;

import java.time.Duration;

/**
 * When a batch handler is called: as soon as {@code size} messages are ready, and otherwise {@code maxWait} after the
 * first was. Behaviours nest once for each message, so with n of them a batch has 250 / n messages at most.
 *
 * @param size the most messages in a batch, up to 10,000
 * @param maxWait how long to wait for more; with zero, a batch is whatever is ready
 */
public record Batching(int size, Duration maxWait) {
    /** Checks both. */
    public Batching {
        Rules.between("The batch size", size, 1, 10_000);
        Rules.notNegative("The wait for a batch", maxWait);
    }

    /** 500 messages or 50 ms. */
    public static Batching defaults() {
        return new Batching(500, Duration.ofMillis(50));
    }
}

package dev.waybill.core.receive;

import dev.waybill.spi.Deadline;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * The handlers that were running when their messages were taken away.
 *
 * @param over completes when they have all returned, or been cut off
 * @param gone completes when they have all returned
 * @param cutOff interrupts them, after which they finish nothing
 */
public record Eviction(CompletableFuture<Void> over, CompletableFuture<Void> gone, Runnable cutOff) {
    /** How long an interrupted handler gets to leave before its successor may start. */
    private static final Duration GRACE = Duration.ofSeconds(1);

    /** An eviction that found nothing running. */
    public static Eviction ofNone() {
        return new Eviction(CompletableFuture.completedFuture(null), CompletableFuture.completedFuture(null), () -> {});
    }

    /** Blocks while the handlers finish, and cuts them off shortly before the deadline. */
    public void await(Deadline deadline) {
        long grace = Math.min(GRACE.toNanos(), deadline.nanosLeft() / 10);
        if (!new Deadline(deadline.nanoTime() - grace).await(over)) {
            cutOff.run();
            deadline.await(gone);
        }
    }
}

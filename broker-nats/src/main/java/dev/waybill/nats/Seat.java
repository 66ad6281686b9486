package dev.waybill.nats;

import dev.waybill.spi.Deadline;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * A lease that only shows a competing receiver to be running, since the server sees nothing of one that is paused or
 * busy. No message depends on it, so a user without the right or the stream does without. Not thread-safe.
 */
final class Seat {
    private static final Duration RENEWAL = Leases.LENGTH.dividedBy(3);
    private static final long NONE = 0;

    private final String subject;
    private CompletableFuture<Long> revision = CompletableFuture.completedFuture(NONE);
    private Deadline nextRenewal = Deadline.after(Duration.ZERO);
    private volatile boolean refused;

    /** Blocks until the lease can be seen. */
    Seat(Api api, String subject) {
        this.subject = subject;
        keep(api);
        Faults.await(revision);
    }

    /** Renews it if that is due, without waiting. */
    void keep(Api api) {
        if (!refused && nextRenewal.hasPassed() && revision.isDone()) {
            nextRenewal = Deadline.after(RENEWAL);
            revision = api.within(RENEWAL).store(subject, null, null).exceptionally(failure -> {
                refused = failure.getCause() instanceof TransportException known && known.fault() == Fault.DENIED;
                return NONE;
            });
        }
    }

    /** Gives it up, waiting for the API's timeout at most. Otherwise it expires. */
    void leave(Api api) {
        Deadline.after(api.timeout())
                .await(revision.thenCompose(last -> last == NONE
                        ? revision
                        : api.deleteMessage(Leases.STREAM, last).thenApply(answer -> NONE)));
    }
}

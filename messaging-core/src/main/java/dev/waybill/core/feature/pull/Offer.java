package dev.waybill.core.feature.pull;

import dev.waybill.Expiry;
import dev.waybill.Message;
import dev.waybill.TryLaterException;
import dev.waybill.core.dispatch.Job;
import dev.waybill.core.handle.Invocation;
import dev.waybill.core.wire.ReceivedMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A message whose handler is waiting for the reader's verdict.
 *
 * @param <T> the payload type
 */
final class Offer<T> {
    final Job job;
    final Message<T> message;

    /** Empty for success. */
    final CompletableFuture<Optional<Throwable>> verdict = new CompletableFuture<>();

    private final ReceivedMessage<T> received;

    /** Whether closing or a rebalance has asked for it. Guarded by the pull. */
    boolean recalled;

    Offer(Invocation<T> call) {
        this.job = call.attempt().job();
        this.received = call.attempt().message();
        this.message = call.message();
    }

    /** Has the engine keep it, and offer it again after that long if it still can. */
    void handBack(Duration wait) {
        verdict.complete(Optional.of(new TryLaterException(wait)));
    }

    boolean isStale(Expiry expiry, Instant now) {
        return received.isStale(expiry, now);
    }

    boolean mustFollow(Offer<T> other) {
        return other.job.precedes(job)
                && received.key().isPresent()
                && received.key().equals(other.received.key());
    }
}

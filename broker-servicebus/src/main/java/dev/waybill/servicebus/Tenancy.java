package dev.waybill.servicebus;

import com.azure.core.amqp.exception.AmqpErrorCondition;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import reactor.core.publisher.Mono;

/**
 * One session for as long as a receiver holds it. Confined to that receiver's thread, except where it says otherwise.
 */
final class Tenancy {
    private final Sessions.Lock lock;
    private final Feed feed;
    private final Signal signal;
    private final Duration duration;
    private Deadline renewal;
    private volatile Deadline expiry;

    /** The lock lasts for {@code duration}, and is sure to hold until {@code expiry}. */
    Tenancy(Sessions.Lock lock, Source source, Signal signal, Duration duration, Deadline expiry) {
        this.lock = lock;
        this.signal = signal;
        this.duration = duration;
        this.expiry = expiry;
        this.renewal = expiry.share(33);
        this.feed = new Feed(lock.client(), source, signal, true).open();
    }

    Feed feed() {
        return feed;
    }

    /** Whether no other receiver can have the session yet. Any thread. */
    boolean isCertain(long nanoTime) {
        return expiry.nanoTime() - nanoTime > 0;
    }

    /** Renews the lock if it is time. It has room to try again after a throttled renewal. */
    void tend() {
        if (expiry.hasPassed()) {
            signal.fail(new TransportException(
                    Fault.UNAVAILABLE, "A session lock on " + feed.source() + " could not be renewed in time."));
        } else if (renewal.hasPassed()) {
            renewal = Deadline.after(duration.dividedBy(4));
            Deadline extended = Deadline.after(duration).share(95);
            Namespace.run(() -> lock.client().renewSessionLock().subscribe(until -> expiry = extended, failure -> {
                if (!feed.isDisposed() && Faults.is(failure, AmqpErrorCondition.SESSION_LOCK_LOST)) {
                    signal.fail(Faults.Action.listen(feed.source()).failed(failure));
                }
            }));
        }
    }

    CompletableFuture<Boolean> end() {
        return Namespace.start(feed.detach().then(Mono.defer(() -> Mono.fromFuture(lock.release(), true))));
    }
}

package dev.waybill.servicebus;

import static dev.waybill.spi.Text.quote;

import com.azure.messaging.servicebus.administration.models.EntityStatus;
import com.azure.messaging.servicebus.administration.models.SubscriptionProperties;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/**
 * Whether a topic has a subscription that would keep a message. The service confirms a send either way. Thread-safe.
 *
 * <p>Only a yes is remembered, so a publish right after a group was declared is never refused.
 */
final class Audience {
    private static final Logger LOG = LoggerFactory.getLogger(Audience.class);

    /** A yes is looked up again in the background at this age, and is not used at twice this age. */
    private static final Duration FRESH = Duration.ofSeconds(10);

    private static final Duration FRESH_WHEN_DENIED = Duration.ofMinutes(10);

    private final Namespace namespace;
    private final String topic;
    private @Nullable CompletableFuture<Verdict> asking;
    private @Nullable Deadline refresh;
    private Deadline expiry = Deadline.after(Duration.ZERO);
    private boolean warned;

    /** Whether there was a group at some moment after that {@link System#nanoTime()}. */
    record Verdict(boolean kept, long asked) {}

    Audience(Namespace namespace, String topic) {
        this.namespace = namespace;
        this.topic = topic;
    }

    /** Whether there is known to be a group. */
    synchronized boolean isPresent() {
        if (refresh == null || expiry.hasPassed()) {
            return false;
        }
        if (refresh.hasPassed()) {
            var unused = ask();
        }
        return true;
    }

    /** Finds out, or joins a look-up that is under way. */
    Mono<Verdict> verdict() {
        return Mono.defer(() -> isPresent() ? Mono.just(new Verdict(true, 0)) : Mono.fromFuture(ask(), true));
    }

    /** The topic has been deleted, or may have been. */
    synchronized void forget() {
        refresh = null;
    }

    private synchronized CompletableFuture<Verdict> ask() {
        if (asking == null || asking.isDone()) {
            long asked = System.nanoTime();
            asking = Namespace.start(namespace
                    .management()
                    .listSubscriptions(topic)
                    .any(Audience::keeps)
                    .timeout(namespace.settings().given().connectTimeout())
                    .map(kept -> remember(kept, FRESH))
                    .onErrorResume(this::withoutAnswer)
                    .map(kept -> new Verdict(kept, asked)));
        }
        return asking;
    }

    private static boolean keeps(SubscriptionProperties subscription) {
        return !Blueprints.isBroadcast(subscription)
                && !EntityStatus.DISABLED.equals(subscription.getStatus())
                && !EntityStatus.SEND_DISABLED.equals(subscription.getStatus());
    }

    private synchronized boolean remember(boolean kept, Duration fresh) {
        refresh = kept ? Deadline.after(fresh) : null;
        expiry = Deadline.after(fresh.multipliedBy(2));
        return kept;
    }

    /** The last yes stands while management is throttled or down, which sends may well not be. */
    private synchronized Mono<Boolean> withoutAnswer(Throwable failure) {
        Fault fault = Faults.classify(failure);
        if (fault == Fault.DENIED) {
            if (!warned) {
                LOG.warn(
                        "The subscriptions of {} cannot be listed without the Manage right. If it has none, Service Bus"
                                + " discards what is published to it, and no error says so.",
                        quote(topic));
            }
            warned = true;
            return Mono.just(remember(true, FRESH_WHEN_DENIED));
        }
        if (fault == Fault.UNAVAILABLE && refresh != null) {
            return Mono.just(remember(true, FRESH));
        }
        forget();
        return Mono.error(Faults.Action.manage("list the subscriptions of " + quote(topic))
                .failed(failure));
    }
}

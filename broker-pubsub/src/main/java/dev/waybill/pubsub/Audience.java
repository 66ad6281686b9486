package dev.waybill.pubsub;

import com.google.api.gax.rpc.StatusCode.Code;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Whether any group would keep a topic's messages, since Pub/Sub confirms a publish either way. A yes is remembered,
 * and a no never is. Thread-safe.
 */
final class Audience {
    private static final Logger LOG = LoggerFactory.getLogger(Audience.class);
    private static final CompletableFuture<Boolean> YES = CompletableFuture.completedFuture(true);

    /** How long a second opinion may hold publishes up. */
    private static final Duration SECOND_LOOK = Duration.ofSeconds(2);

    private final Function<Deadline, CompletableFuture<Boolean>> lookUp;
    private final Duration memory;
    private @Nullable Deadline believedUntil;
    private CompletableFuture<Boolean> look = YES;
    private boolean warned;

    Audience(Function<Deadline, CompletableFuture<Boolean>> lookUp, Duration memory) {
        this.lookUp = lookUp;
        this.memory = memory;
    }

    /** Answers at once while a yes is fresh. */
    synchronized CompletableFuture<Boolean> exists(Deadline deadline) {
        if (believedUntil != null && !believedUntil.hasPassed()) {
            return YES;
        }
        // A look that is under way may have missed a group that the caller has declared since.
        return look.isDone() ? look(deadline) : look.thenCompose(found -> found ? YES : look(deadline));
    }

    /** Notes that a group has just been seen. Pub/Sub's lists may show a new one late. */
    synchronized void confirm() {
        believedUntil = Deadline.after(memory);
    }

    /** Notes that a group has been deleted, which may have been the last. */
    synchronized void forget() {
        believedUntil = null;
    }

    private synchronized CompletableFuture<Boolean> look(Deadline deadline) {
        if (look.isDone()) {
            boolean brief = believedUntil != null && deadline.left().compareTo(SECOND_LOOK.multipliedBy(2)) > 0;
            look = lookUp.apply(brief ? Deadline.after(SECOND_LOOK) : deadline).handle(this::conclude);
        }
        return look;
    }

    private synchronized boolean conclude(Boolean found, @Nullable Throwable thrown) {
        if (thrown != null) {
            excuse(Calls.failure(thrown));
        } else if (!found) {
            believedUntil = null;
            return false;
        }
        confirm();
        return true;
    }

    /** Publishing goes on with only the right to publish, and while administrative calls are throttled. */
    private void excuse(TransportException failure) {
        if (Action.code(failure) == Code.PERMISSION_DENIED) {
            if (!warned) {
                warned = true;
                LOG.warn(
                        "A message that no group would keep cannot be refused, and will be dropped. {}",
                        failure.getMessage());
            }
        } else if (failure.fault() != Fault.UNAVAILABLE || believedUntil == null) {
            throw failure;
        }
    }
}

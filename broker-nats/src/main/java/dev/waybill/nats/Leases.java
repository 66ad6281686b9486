package dev.waybill.nats;

import static dev.waybill.spi.Text.quote;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.waybill.spi.Causes;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import io.nats.client.JetStreamApiException;
import io.nats.client.api.StreamConfiguration;
import io.nats.client.impl.Headers;
import io.nats.client.support.JsonValue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Locks that lapse. A lease is the one message on its subject: it is taken and renewed by compare-and-set, given up by
 * deleting that very message, and expired by the server. Thread-safe.
 */
final class Leases {
    static final String STREAM = "waybill+leases";
    static final Duration LENGTH = Duration.ofSeconds(10);

    private static final Duration LOCK_RETRY = Duration.ofMillis(20);

    /** Given up while the link was down. Deleting them afterwards spares the group the wait for their expiry. */
    private final Queue<Lease> unreleased = new ConcurrentLinkedQueue<>();

    /** A lease as it was last written. */
    record Lease(String subject, long revision) {}

    static StreamConfiguration.Builder configuration() {
        return StreamConfiguration.builder()
                .description("waybill: leases")
                .subjects(STREAM + ".>")
                .maxMessagesPerSubject(1)
                .maxAge(LENGTH);
    }

    /** The subject of the lease that {@link #locked} takes. */
    static String lockOf(String stream) {
        return STREAM + "." + stream;
    }

    /** Gives the lease, or nothing if somebody has it. */
    CompletableFuture<Optional<Lease>> take(Api api, String subject) {
        return renew(api, new Lease(subject, 0));
    }

    /** Gives the lease's next revision, or nothing if it has lapsed. */
    CompletableFuture<Optional<Lease>> renew(Api api, Lease lease) {
        Headers expected = new Headers().put("Nats-Expected-Last-Subject-Sequence", Long.toString(lease.revision()));
        return api.store(lease.subject(), expected, null)
                .thenApply(revision -> Optional.of(new Lease(lease.subject(), revision)))
                .exceptionallyCompose(failure -> isConflict(failure)
                        ? completedFuture(Optional.empty())
                        : CompletableFuture.failedFuture(failure));
    }

    /** Never fails, since a lease that cannot be deleted expires. */
    CompletableFuture<?> release(Api api, Lease lease) {
        return api.deleteMessage(STREAM, lease.revision())
                .whenComplete((answer, failure) -> {
                    if (failure != null && !api.link().isUp()) {
                        unreleased.add(lease);
                    }
                })
                .exceptionally(failure -> JsonValue.NULL);
    }

    /** The subjects that are leased now, among those that match. */
    Set<String> held(Api api, String filter) {
        List<CompletableFuture<?>> releases = new ArrayList<>();
        for (Lease lease; api.link().isUp() && (lease = unreleased.poll()) != null; ) {
            releases.add(release(api, lease));
        }
        releases.forEach(Faults::await);
        return Faults.await(api.subjects(STREAM, filter));
    }

    /** Runs something short while no other process changes which groups a stream has, or trims it. */
    void locked(Api api, String stream, Runnable action) {
        Deadline deadline = Deadline.after(LENGTH.plus(api.timeout()));
        while (!tryLocked(api, stream, action)) {
            if (deadline.hasPassed()) {
                throw new TransportException(
                        Fault.UNAVAILABLE, "Other processes kept the stream " + quote(stream) + " locked. Try again.");
            }
            Faults.pause(LOCK_RETRY);
        }
    }

    /** As {@link #locked}, but returns false if another process has the lock. */
    boolean tryLocked(Api api, String stream, Runnable action) {
        Optional<Lease> lock = Faults.await(take(api, lockOf(stream)));
        lock.ifPresent(lease -> {
            try {
                action.run();
            } finally {
                release(api, lease).join();
            }
        });
        return lock.isPresent();
    }

    private static boolean isConflict(Throwable failure) {
        return Causes.of(failure)
                .anyMatch(cause -> cause instanceof JetStreamApiException error
                        && Faults.CONFLICT.contains(error.getApiErrorCode()));
    }
}

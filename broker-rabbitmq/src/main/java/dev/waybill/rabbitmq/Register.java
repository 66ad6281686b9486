package dev.waybill.rabbitmq;

import dev.waybill.spi.Deadline;
import dev.waybill.spi.TransportException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BooleanSupplier;

/**
 * Keeps the catalog up with what this instance declares and finds gone. A change never fails: it waits for the connect
 * timeout at most, for no alarm and not behind one that is overdue, and goes on in the background through an outage.
 * One that this user may not make is remembered here alone. Thread-safe.
 */
final class Register {
    private static final Duration RETRY = Duration.ofSeconds(1);
    private static final Duration GLANCE = Duration.ofMillis(50);

    private final CatalogQueue queue;
    private final Link sending;
    private final ExecutorService clerk = Executors.newSingleThreadExecutor(Threads.named("catalog"));

    /** What this instance has declared, and which of that it does not know to be listed. */
    private final Set<Entry> declared = ConcurrentHashMap.newKeySet();

    private final Set<Entry> unlisted = ConcurrentHashMap.newKeySet();
    private volatile boolean incomplete;
    private volatile CompletableFuture<?> overdue = CompletableFuture.completedFuture(true);

    Register(CatalogQueue queue, Link sending) {
        this.queue = queue;
        this.sending = sending;
    }

    /** What is listed, some of which may be gone. */
    Set<Entry> entries() {
        Set<Entry> all = unlisted();
        all.addAll(queue.read());
        return all;
    }

    /** What this instance alone knows of. */
    Set<Entry> unlisted() {
        return new HashSet<>(unlisted);
    }

    /** Whether something has been found that was not listed, so that there may be more. */
    boolean isIncomplete() {
        return incomplete;
    }

    /** Lists what has just been created, whatever the catalog says: its removal may be on its way. */
    void created(Entry entry) {
        declared.add(entry);
        unlisted.add(entry);
        change(() -> list(entry));
    }

    /** Lists what was there already, if it is not listed. So a restart adds nothing. */
    void found(Entry entry) {
        if (declared.add(entry)) {
            unlisted.add(entry);
            change(() -> {
                if (!queue.read().contains(entry)) {
                    incomplete = true;
                    queue.add(entry);
                }
                unlisted.remove(entry);
            });
        }
    }

    /** Strikes off what was absent, and lists it again if someone has created it meanwhile. */
    void gone(Entry entry, BooleanSupplier exists) {
        declared.remove(entry);
        unlisted.remove(entry);
        change(() -> {
            queue.remove(entry);
            if (exists.getAsBoolean()) {
                list(entry);
            }
        });
    }

    void close() {
        clerk.shutdownNow();
    }

    private void list(Entry entry) {
        queue.add(entry);
        unlisted.remove(entry);
    }

    private void change(Runnable change) {
        try {
            CompletableFuture<?> done = CompletableFuture.runAsync(() -> persist(change), clerk);
            Deadline deadline = sending.deadline();
            boolean waiting = overdue.isDone();
            while (waiting && !deadline.hasPassed() && !Thread.currentThread().isInterrupted()) {
                waiting = !Deadline.after(GLANCE).await(done) && !sending.isBlocked() && !clerk.isShutdown();
            }
            if (deadline.hasPassed()) {
                overdue = done;
            }
        } catch (RejectedExecutionException e) {
            throw Faults.closed();
        }
    }

    private void persist(Runnable change) {
        do {
            try {
                change.run();
                return;
            } catch (TransportException e) {
                if (Refusals.isRefusal(e)) {
                    return;
                }
            }
            Link.pause(Deadline.after(RETRY), RETRY);
        } while (!clerk.isShutdown());
    }
}

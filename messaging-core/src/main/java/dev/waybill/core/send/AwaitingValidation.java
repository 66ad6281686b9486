package dev.waybill.core.send;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.waybill.core.config.Settings;
import dev.waybill.core.runtime.Budget;
import dev.waybill.core.runtime.Futures;
import dev.waybill.core.send.Fences.Lane;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Publishes whose validators have not answered yet. Each key's are sent in the order of the calls. */
final class AwaitingValidation {
    /** For each key, when its last publish here will have been sent. */
    private final ConcurrentMap<Lane, CompletableFuture<Void>> lastTurns = new ConcurrentHashMap<>();

    private final Fences fences;
    private final Callbacks callbacks;
    private final Budget waiting;
    private final Duration patience;

    AwaitingValidation(Fences fences, Callbacks callbacks, Settings settings) {
        this.fences = fences;
        this.callbacks = callbacks;
        this.waiting = new Budget(settings.sendWindow());
        this.patience = settings.sendTimeout();
    }

    /** Whether an earlier publish of that key is here. */
    boolean holds(Destination topic, @Nullable String key) {
        return !lastTurns.isEmpty() && key != null && lastTurns.containsKey(Lane.of(topic, key.getBytes(UTF_8)));
    }

    /**
     * Calls {@code send} when the verdict is in and the key's earlier publishes have been sent, or else {@code refuse}.
     * Blocks while too many are waiting.
     */
    void add(
            Destination topic,
            @Nullable String key,
            Errand errand,
            CompletableFuture<Void> verdict,
            Runnable send,
            Consumer<Throwable> refuse) {
        Lane lane = key == null ? null : Lane.of(topic, key.getBytes(UTF_8));
        CompletableFuture<Void> sent = new CompletableFuture<>();
        CompletableFuture<Void> before = lane == null ? null : lastTurns.put(lane, sent);
        if (lane != null) {
            fences.watch(lane, errand);
        }
        waiting.take(0);
        Futures.whenDone(
                before == null ? verdict : CompletableFuture.allOf(before, verdict),
                (ok, refusal) -> callbacks.execute(() -> {
                    try {
                        if (refusal == null) {
                            send.run();
                        } else if (lane != null) {
                            fences.raise(lane, errand, requireNonNull(errand.told()));
                        }
                    } finally {
                        if (lane != null) {
                            fences.unwatch(lane, errand);
                            lastTurns.remove(lane, sent);
                        }
                        waiting.release(0);
                        sent.complete(null);
                    }
                    if (refusal != null) {
                        refuse.accept(refusal);
                    }
                }));
        waiting.awaitRoom(patience);
    }

    void awaitEmpty(Deadline deadline) {
        waiting.awaitEmpty(deadline);
    }
}

package dev.waybill.core.send;

import dev.waybill.EncodedMessage;
import dev.waybill.PublishException;
import dev.waybill.Receipt;
import dev.waybill.Window;
import dev.waybill.core.runtime.Budget;
import dev.waybill.core.runtime.Deadline;
import dev.waybill.core.runtime.Futures;
import dev.waybill.core.topology.Faults;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Publishes whose validators have not answered yet. Each key's are sent in the order of the calls. */
final class AwaitingValidation {
    private final ConcurrentMap<Lane, Turn> lastTurns = new ConcurrentHashMap<>();
    private final Callbacks callbacks;
    private final Budget waiting;

    private record Lane(String topic, @Nullable String key) {}

    private record Turn(CompletableFuture<Void> sent, CompletableFuture<Receipt> outcome) {}

    AwaitingValidation(Callbacks callbacks, Window window) {
        this.callbacks = callbacks;
        this.waiting = new Budget(window);
    }

    /** Whether an earlier publish of the draft's key is here. */
    boolean holdsKeyOf(Draft<?> draft) {
        return !lastTurns.isEmpty()
                && lastTurns.containsKey(new Lane(draft.topic().name(), draft.key()));
    }

    /**
     * Calls {@code send} when the verdict is in and the key's earlier publishes have been sent. Blocks while too many
     * are waiting.
     */
    CompletableFuture<Receipt> add(
            Draft<?> draft,
            CompletableFuture<Void> verdict,
            @Nullable Batch batch,
            Duration patience,
            Supplier<CompletableFuture<Receipt>> send) {
        Lane lane = new Lane(draft.topic().name(), draft.key());
        Turn mine = new Turn(new CompletableFuture<>(), new CompletableFuture<>());
        Turn last = draft.key() == null ? null : lastTurns.put(lane, mine);
        Turn before = last == null || last.outcome().isDone() ? null : last;
        waiting.take(0);

        CompletableFuture<Void> ready = before == null ? verdict : CompletableFuture.allOf(before.sent(), verdict);
        Futures.whenDone(
                ready,
                (ok, refusal) -> callbacks.execute(() -> {
                    CompletableFuture<Receipt> sending = refusal != null
                            ? CompletableFuture.failedFuture(refusal)
                            : before != null && before.outcome().isCompletedExceptionally()
                                    ? CompletableFuture.failedFuture(behind(draft))
                                    : Futures.capture(send);
                    waiting.release(0);
                    Futures.whenDone(sending, (receipt, failure) -> {
                        if (failure != null && batch != null) {
                            batch.fail();
                        }
                        Futures.settle(mine.outcome(), receipt, failure);
                        lastTurns.remove(lane, mine);
                    });
                    mine.sent().complete(null);
                }));
        waiting.awaitRoom(patience);
        return mine.outcome();
    }

    private static PublishException behind(Draft<?> draft) {
        return Faults.ofPublish(
                new EncodedMessage(draft.topic(), draft.id(), null, null, List.of()), Forwarder.behindAFailure());
    }

    void awaitEmpty(Deadline deadline) {
        waiting.awaitEmpty(deadline);
    }
}

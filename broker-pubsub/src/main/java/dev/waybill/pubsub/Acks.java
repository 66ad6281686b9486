package dev.waybill.pubsub;

import dev.waybill.spi.Deadline;
import dev.waybill.spi.TransportException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends one receiver's acknowledgements, gathering them while a request is under way. Ordered ones go one request at a
 * time, and none follows a failure, so a key's later one never arrives without its earlier ones. Thread-safe.
 */
final class Acks {
    private final Line line;
    private final boolean ordered;
    private final Duration patience;
    private final Consumer<@Nullable TransportException> listener;
    private final List<String> waiting = new ArrayList<>();

    /** Ends when nothing is left to send, and stays failed. */
    private CompletableFuture<Boolean> drained = CompletableFuture.completedFuture(true);

    /** @param listener hears of each request's end, on any thread */
    Acks(Line line, boolean ordered, Duration patience, Consumer<@Nullable TransportException> listener) {
        this.line = line;
        this.ordered = ordered;
        this.patience = patience;
        this.listener = listener;
    }

    synchronized void add(List<String> ackIds) {
        waiting.addAll(ackIds);
        if (drained.isDone() && !drained.isCompletedExceptionally()) {
            drained = new CompletableFuture<>();
            sendMore();
        }
    }

    /** How many wait for their turn. */
    synchronized int backlog() {
        return waiting.size();
    }

    /** Ends when Pub/Sub has confirmed all so far. */
    synchronized CompletableFuture<?> drained() {
        return drained;
    }

    private void sendMore() {
        if (waiting.isEmpty()) {
            drained.complete(true);
            return;
        }
        List<String> next = waiting.subList(0, ordered ? Math.min(Line.MOST_IDS, waiting.size()) : waiting.size());
        List<String> ackIds = List.copyOf(next);
        next.clear();
        Calls.then(line.acknowledge(ackIds, Deadline.after(patience)), (nothing, failure) -> answered(failure));
    }

    private synchronized void answered(@Nullable TransportException failure) {
        if (failure == null) {
            sendMore();
        } else {
            drained.completeExceptionally(failure);
        }
        listener.accept(failure);
    }
}

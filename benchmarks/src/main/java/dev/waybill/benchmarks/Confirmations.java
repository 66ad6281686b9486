package dev.waybill.benchmarks;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Counts a round's confirmed sends. Thread-safe. */
public final class Confirmations {
    private final AtomicInteger missing;
    private final CompletableFuture<Boolean> all = new CompletableFuture<>();

    /** Expects one report for each of the load's messages. */
    public Confirmations(Load load) {
        missing = new AtomicInteger(load.messages());
    }

    /** Reports one send, which succeeded if there is no failure. */
    public void report(@Nullable Throwable failure) {
        if (failure != null) {
            all.completeExceptionally(failure);
        } else if (missing.decrementAndGet() == 0) {
            all.complete(true);
        }
    }

    /** Blocks until all are confirmed, and throws if one failed. */
    public void await() throws Exception {
        all.get(2, TimeUnit.MINUTES);
    }
}

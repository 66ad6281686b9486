package dev.waybill.core.dispatch;

import dev.waybill.core.receive.Eviction;
import dev.waybill.core.receive.Held;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A held message on its way through attempts. One worker at a time has it. */
public final class Job {
    private final Held held;
    private int attempt = 1;
    private @Nullable Throwable verdict;
    private volatile boolean cutOff;

    // Guarded by the dispatcher.
    @Nullable
    Job next;

    boolean evicted;
    private @Nullable Departure departure;

    /** The end of a job that was evicted while it ran; see {@link Eviction}. */
    record Departure(CompletableFuture<Void> over, CompletableFuture<Void> gone) {}

    Job(Held held) {
        this.held = held;
    }

    /** The message. */
    public Held held() {
        return held;
    }

    /** The attempt that is under way or due, from 1. */
    public int attempt() {
        return attempt;
    }

    /** Counts the current attempt as used. */
    public void spendAttempt() {
        attempt = Math.max(attempt, attempt + 1);
    }

    /** The failure for which it was given up on, if only its dead letter remains to be written. */
    public @Nullable Throwable verdict() {
        return verdict;
    }

    /** Ends its attempts. */
    public void giveUp(Throwable failure) {
        verdict = failure;
    }

    /** Whether closing or a rebalance took it away, so that however its handler ends means nothing. */
    public boolean isCutOff() {
        return cutOff;
    }

    Departure departure() {
        if (departure == null) {
            departure = new Departure(new CompletableFuture<>(), new CompletableFuture<>());
        }
        return departure;
    }

    void cutOff() {
        cutOff = true;
    }
}

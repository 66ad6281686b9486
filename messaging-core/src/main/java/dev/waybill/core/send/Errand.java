package dev.waybill.core.send;

import static java.util.Objects.requireNonNullElse;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One call's way to the transport, which may pass a validator's queue and any number of behaviours. */
final class Errand {
    private final boolean observed;
    private final @Nullable CompletableFuture<?> told;
    private final @Nullable HandlerScope scope;
    private final boolean unawaited;
    private volatile boolean overtaking;

    private Errand(
            boolean observed, @Nullable CompletableFuture<?> told, @Nullable HandlerScope scope, boolean unawaited) {
        this.observed = observed;
        this.told = told;
        this.scope = scope;
        this.unawaited = unawaited;
    }

    /**
     * The errand of a call that blocks for the outcome.
     *
     * @param told done once the caller can know it; null if the send's own future says so
     */
    static Errand awaited(@Nullable CompletableFuture<?> told) {
        return new Errand(false, told, HandlerScope.current(), false);
    }

    /** The errand of a call that gives the send's future to the application. */
    static Errand unawaited() {
        return new Errand(true, null, HandlerScope.current(), true);
    }

    /** The same call, when validators or behaviours stand between the send and the caller's future. */
    Errand endingIn(CompletableFuture<?> outcome) {
        return new Errand(true, requireNonNullElse(told, outcome), scope, unawaited);
    }

    /** The errand of a send that has no key order to keep. */
    static Errand ofEngine(boolean observed) {
        return new Errand(observed, null, null, false);
    }

    /** Notes a failure, of which this future will tell. */
    void failing(CompletableFuture<?> outcome) {
        if (scope != null && unawaited) {
            scope.suspect(outcome);
        }
    }

    boolean isObserved() {
        return observed;
    }

    @Nullable
    CompletableFuture<?> told() {
        return told;
    }

    /** Whether an earlier send of its key failed while it was waiting, or unseen by its handler. */
    boolean isOvertaking() {
        return overtaking || (scope != null && scope.hasFailedPublish());
    }

    void markOvertaking() {
        overtaking = true;
    }
}

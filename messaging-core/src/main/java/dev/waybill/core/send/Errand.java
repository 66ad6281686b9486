package dev.waybill.core.send;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One call's way to the transport, which may pass a validator's queue and any number of behaviours. */
final class Errand {
    private final boolean observed;
    private final @Nullable CompletableFuture<?> told;
    private volatile boolean overtaking;

    /**
     * @param observed whether the application's code may hang on the send's future
     * @param told done once the caller can know the outcome; null if the send's own future says so
     */
    Errand(boolean observed, @Nullable CompletableFuture<?> told) {
        this.observed = observed;
        this.told = told;
    }

    boolean isObserved() {
        return observed;
    }

    @Nullable
    CompletableFuture<?> told() {
        return told;
    }

    /** Whether an earlier send of its key failed while it was waiting. */
    boolean isOvertaking() {
        return overtaking;
    }

    void markOvertaking() {
        overtaking = true;
    }
}

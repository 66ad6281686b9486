package dev.waybill;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/**
 * A {@link Validator} whose verdict comes later, within the send timeout. {@code publishAsync} does not wait for it,
 * and keeps the order of its calls all the same. The payload is then encoded after the call has returned, so it must
 * not be changed, and it counts against the send window as one message of no size.
 *
 * @param <T> the payload type
 */
@FunctionalInterface
public interface AsyncValidator<T> {

    /** Adapts a blocking validator. */
    static <T> AsyncValidator<T> of(Validator<T> validator) {
        requireNonNull(validator, "validator");
        return payload -> {
            try {
                validator.validate(payload);
                return CompletableFuture.completedFuture(null);
            } catch (Exception e) {
                return CompletableFuture.failedFuture(e);
            }
        };
    }

    /** Completes normally if the payload is valid, and otherwise as {@link Validator} throws. */
    CompletionStage<Void> validate(T payload);
}

package dev.waybill.core.runtime;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Joins futures together without making more of them. */
public final class Futures {
    private Futures() {}

    /** Calls back with the value, or else with the failure out of its wrappers. The callback must not throw. */
    @SuppressWarnings("FutureReturnValueIgnored") // It could only repeat the failure.
    public static <T> void whenDone(CompletableFuture<T> future, BiConsumer<? super T, @Nullable Throwable> callback) {
        future.whenComplete(
                (value, failure) -> callback.accept(value, failure == null ? null : Failures.unwrap(failure)));
    }

    /** Blocks for the value, and throws the failure itself. */
    public static <T> T join(CompletableFuture<T> future) throws InterruptedException {
        try {
            return future.get();
        } catch (ExecutionException e) {
            throw Failures.unchecked(e);
        }
    }

    /** Fails the future if there is a failure, and otherwise completes it. */
    public static <T> void settle(CompletableFuture<T> future, @Nullable T value, @Nullable Throwable failure) {
        if (failure == null) {
            future.complete(value);
        } else {
            future.completeExceptionally(failure);
        }
    }

    /** Completes when all have. */
    public static CompletableFuture<Void> all(Stream<? extends CompletableFuture<?>> futures) {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
    }

    /** Starts something whose every failure should arrive through its future. */
    public static <T> CompletableFuture<T> capture(Supplier<CompletableFuture<T>> start) {
        try {
            return start.get();
        } catch (RuntimeException | Error e) {
            return CompletableFuture.failedFuture(e);
        }
    }
}

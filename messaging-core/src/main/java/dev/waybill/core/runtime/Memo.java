package dev.waybill.core.runtime;

import static java.util.Objects.requireNonNullElse;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Remembers values that are slow to make. Callers who ask meanwhile share the one attempt, so an outage costs each of
 * them one timeout and not a queue of them. A failure is not remembered.
 *
 * @param <K> the key
 * @param <V> the value
 */
public final class Memo<K, V> {
    private final ConcurrentMap<K, CompletableFuture<V>> values = new ConcurrentHashMap<>();

    /** The value, if it has been made. */
    public @Nullable V peek(K key) {
        CompletableFuture<V> value = values.get(key);
        return value == null || !value.isDone() || value.isCompletedExceptionally() ? null : value.join();
    }

    /** The value, made on this thread if nobody has started to. */
    public V get(K key, Supplier<V> maker) {
        CompletableFuture<V> mine = new CompletableFuture<>();
        CompletableFuture<V> theirs = values.putIfAbsent(key, mine);
        if (theirs == null) {
            try {
                mine.complete(maker.get());
            } catch (RuntimeException | Error e) {
                values.remove(key, mine);
                mine.completeExceptionally(e);
            }
        }
        try {
            return requireNonNullElse(theirs, mine).join();
        } catch (CompletionException e) {
            throw Failures.unchecked(e);
        }
    }

    /** Has the next caller make the value again. */
    public void forget(K key) {
        values.remove(key);
    }

    /** Has the next caller make the value again, unless another has done so already. */
    public void forget(K key, V stale) {
        values.computeIfPresent(key, (same, value) -> stale.equals(peek(key)) ? null : value);
    }
}

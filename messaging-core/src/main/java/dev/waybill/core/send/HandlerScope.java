package dev.waybill.core.send;

import dev.waybill.Message;
import dev.waybill.PublishOptions;
import dev.waybill.core.runtime.Futures;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a thread is handling, so that its publishes inherit the correlation and hold back the settlement. One scope
 * covers every broker in the process. Confined to its thread, except where it says otherwise.
 */
public final class HandlerScope implements AutoCloseable {
    private static final ThreadLocal<@Nullable HandlerScope> CURRENT = new ThreadLocal<>();

    private final @Nullable Message<?> message;
    private @Nullable Deque<CompletableFuture<?>> publishes;

    private volatile List<CompletableFuture<?>> suspects = List.of();

    private HandlerScope(@Nullable Message<?> message) {
        this.message = message;
    }

    /** Marks this thread as handling a message, or with null a batch, until the scope is closed. */
    public static HandlerScope enter(@Nullable Message<?> message) {
        HandlerScope scope = new HandlerScope(message);
        CURRENT.set(scope);
        return scope;
    }

    static @Nullable HandlerScope current() {
        return CURRENT.get();
    }

    /** Notes a keyed publish whose send has failed, though a behaviour may yet save it. Any thread. */
    synchronized void suspect(CompletableFuture<?> publish) {
        if (!hasFailedPublish()) {
            suspects = Stream.concat(
                            suspects.stream()
                                    .filter(earlier -> !earlier.isDone() || earlier.isCompletedExceptionally()),
                            Stream.of(publish))
                    .toList();
        }
    }

    /** Whether the attempt is lost, so that its further keyed publishes would only jump the gap. Any thread. */
    boolean hasFailedPublish() {
        return !suspects.isEmpty() && suspects.stream().anyMatch(CompletableFuture::isCompletedExceptionally);
    }

    /** The options with the handled message as their cause, unless they have one. */
    public static PublishOptions inherit(PublishOptions options) {
        HandlerScope scope = CURRENT.get();
        return scope == null || scope.message == null || options.cause().isPresent()
                ? options
                : options.causedBy(scope.message);
    }

    /** Makes the handler on this thread, if there is one, depend on a publish. */
    static void track(CompletableFuture<?> publish) {
        HandlerScope scope = CURRENT.get();
        if (scope != null) {
            scope.add(publish);
        }
    }

    private void add(CompletableFuture<?> publish) {
        if (publishes == null) {
            publishes = new ArrayDeque<>();
        }
        CompletableFuture<?> oldest = publishes.peek();
        while (oldest != null && oldest.isDone()) { // A handler may publish millions.
            if (oldest.isCompletedExceptionally()) {
                return; // The attempt has failed already.
            }
            publishes.remove();
            oldest = publishes.peek();
        }
        publishes.add(publish);
    }

    /** Blocks until the publishes started so far are confirmed, and throws the first failure. */
    public void awaitPublishes() throws InterruptedException {
        while (publishes != null && !publishes.isEmpty()) {
            Futures.join(publishes.remove());
        }
    }

    @Override
    public void close() {
        CURRENT.set(null);
    }
}

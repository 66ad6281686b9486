package dev.waybill.events;

import dev.waybill.MessagingException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A bridge's subscriptions to {@link Flow.Publisher}s. */
final class Followers {
    static final int AHEAD = 256;

    private static final Logger LOG = LoggerFactory.getLogger(EventBridge.class);

    private final Function<Object, CompletableFuture<?>> forward;
    private final Set<Follower> active = ConcurrentHashMap.newKeySet();
    private final AtomicLong received = new AtomicLong();
    private volatile boolean closing;

    Followers(Function<Object, CompletableFuture<?>> forward) {
        this.forward = forward;
    }

    CompletableFuture<Void> follow(Flow.Publisher<?> bus) {
        Follower follower = new Follower();
        active.add(follower);
        try {
            if (closing) {
                throw new MessagingException("The bridge is closed, so it cannot follow a bus. Start another.");
            }
            bus.subscribe(follower);
        } catch (RuntimeException e) {
            follower.onError(e);
        }
        return follower.done.copy();
    }

    /** A bus does not say what it still holds, and cancelling discards that, so silence has to stand for empty. */
    void close(Duration quiet, Duration patience) {
        closing = true;
        long start = System.nanoTime();
        boolean silent = false;
        while (!active.isEmpty() && !silent && System.nanoTime() - start < patience.toNanos()) {
            long before = received.get();
            boolean idle = active.stream().allMatch(Follower::isIdle);
            CompletableFuture.allOf(
                            active.stream().map(follower -> follower.done).toArray(CompletableFuture[]::new))
                    .exceptionally(logged -> null)
                    .completeOnTimeout(null, quiet.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
            silent = idle && received.get() == before;
        }
        for (Follower follower : active) {
            follower.cancel(
                    silent
                            ? null
                            : new MessagingException(
                                    "The bridge closed before its bus had ended. Stop the bus before closing the bridge."));
        }
    }

    private final class Follower implements Flow.Subscriber<Object> {
        private final CompletableFuture<@Nullable Void> done = new CompletableFuture<>();
        private final CompletableFuture<@Nullable Throwable> end = new CompletableFuture<>();
        private final AtomicReference<Flow.@Nullable Subscription> subscription = new AtomicReference<>();
        private final AtomicInteger unfinished = new AtomicInteger(1); // The events, and the bus itself.
        private final AtomicLong demand = new AtomicLong(AHEAD);
        private final AtomicInteger signals = new AtomicInteger();
        private volatile boolean cancelled;

        @Override
        public void onSubscribe(Flow.Subscription given) {
            if (subscription.compareAndSet(null, given)) {
                signal();
            } else {
                given.cancel();
            }
        }

        @Override
        public void onNext(Object event) {
            unfinished.incrementAndGet();
            received.incrementAndGet();
            var unused = forward.apply(event).thenRun(() -> {
                demand.incrementAndGet();
                signal();
                finishOne();
            });
        }

        @Override
        public void onError(Throwable failure) {
            end(failure);
        }

        @Override
        public void onComplete() {
            end(null);
        }

        boolean isIdle() {
            return unfinished.get() == 1;
        }

        void cancel(@Nullable Throwable failure) {
            cancelled = true;
            end(failure);
            signal();
        }

        private void end(@Nullable Throwable failure) {
            if (end.complete(failure)) {
                if (failure != null) {
                    LOG.error("The bridge no longer follows a bus, so its further events are not forwarded.", failure);
                }
                finishOne();
            }
        }

        private void finishOne() {
            if (unfinished.decrementAndGet() == 0) {
                active.remove(this);
                Throwable failure = end.join();
                if (failure == null) {
                    done.complete(null);
                } else {
                    done.completeExceptionally(failure);
                }
            }
        }

        /** Calls on a subscription must not overlap, and may call back, so whoever is making one makes the next too. */
        private void signal() {
            Flow.Subscription bus = subscription.get();
            if (bus == null || signals.getAndIncrement() > 0) {
                return;
            }
            do {
                long more = demand.getAndSet(0);
                try {
                    if (cancelled) {
                        bus.cancel();
                    } else if (more > 0 && !end.isDone()) {
                        bus.request(more);
                    }
                } catch (RuntimeException e) {
                    end(e);
                }
            } while (signals.decrementAndGet() > 0);
        }
    }
}

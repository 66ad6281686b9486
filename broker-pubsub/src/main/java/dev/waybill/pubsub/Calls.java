package dev.waybill.pubsub;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.api.core.ApiFuture;
import com.google.api.core.ApiFutureCallback;
import com.google.api.core.ApiFutures;
import com.google.api.gax.grpc.GrpcCallContext;
import com.google.api.gax.rpc.StatusCode.Code;
import com.google.api.gax.rpc.UnaryCallable;
import dev.waybill.spi.Causes;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import io.grpc.Context;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes calls, and repeats them with backoff while their trouble may pass. The client's own retries would forget that
 * an earlier attempt may have been carried out. Thread-safe.
 *
 * <p>Each future ends by its deadline, fails only with a {@link TransportException}, and may be cancelled.
 */
final class Calls implements AutoCloseable {
    private static final long FIRST_PAUSE = Duration.ofMillis(100).toNanos();
    private static final long LONGEST_PAUSE = Duration.ofSeconds(2).toNanos();

    private final Set<Call<?, ?>> underWay = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    <Q, R> CompletableFuture<R> retrying(
            Action action, String resource, UnaryCallable<Q, R> method, Q request, Deadline deadline) {
        return new Call<>(action, resource, method, request, deadline, true).start();
    }

    <Q, R> CompletableFuture<R> once(
            Action action, String resource, UnaryCallable<Q, R> method, Q request, Deadline deadline) {
        return new Call<>(action, resource, method, request, deadline, false).start();
    }

    /** Blocks for a call's answer, and throws its failure. */
    static <R> R await(CompletableFuture<R> call) {
        try {
            return call.get();
        } catch (ExecutionException e) {
            throw failure(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TransportException(Fault.UNAVAILABLE, "Interrupted while waiting for Pub/Sub.", e);
        }
    }

    /** As {@link #await}, but empty if the call fails with that status. */
    static <R> Optional<R> awaitUnless(Code expected, CompletableFuture<R> call) {
        try {
            return Optional.of(await(call));
        } catch (TransportException e) {
            if (Action.code(e) != expected) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /** Hands a call's answer, or else its failure, to an action that must not block. */
    @SuppressWarnings("FutureReturnValueIgnored") // The action is the end of the chain.
    static <R> void then(CompletableFuture<R> call, BiConsumer<R, @Nullable TransportException> action) {
        call.whenComplete((answer, thrown) -> action.accept(answer, thrown == null ? null : failure(thrown)));
    }

    /** The failure that a future has wrapped. */
    static TransportException failure(Throwable thrown) {
        return Causes.of(thrown)
                .filter(TransportException.class::isInstance)
                .map(TransportException.class::cast)
                .findFirst()
                .orElseGet(
                        () -> new TransportException(Fault.UNAVAILABLE, "A call to Pub/Sub ended: " + thrown, thrown));
    }

    static TransportException closed() {
        return new TransportException(Fault.UNAVAILABLE, "The connection to Pub/Sub is closed.");
    }

    boolean isClosed() {
        return closed;
    }

    /** Fails every call, from now on too. */
    @Override
    public void close() {
        closed = true;
        underWay.forEach(call -> call.fail(closed(), true));
    }

    private final class Call<Q, R> implements ApiFutureCallback<R> {
        private final CompletableFuture<R> result = new CompletableFuture<>();
        private final Action action;
        private final String resource;
        private final UnaryCallable<Q, R> method;
        private final Q request;
        private final Deadline deadline;
        private final boolean repeats;
        private volatile @Nullable ApiFuture<R> attempt;
        private long longestPause = FIRST_PAUSE;
        private boolean doubt;

        Call(
                Action action,
                String resource,
                UnaryCallable<Q, R> method,
                Q request,
                Deadline deadline,
                boolean repeats) {
            this.action = action;
            this.resource = resource;
            this.method = method;
            this.request = request;
            this.deadline = deadline;
            this.repeats = repeats;
        }

        CompletableFuture<R> start() {
            underWay.add(this);
            then(result, (answer, failure) -> {
                underWay.remove(this);
                ApiFuture<R> last = attempt;
                if (failure != null && last != null) {
                    last.cancel(true);
                }
            });
            attempt();
            return result;
        }

        private void attempt() {
            if (closed) {
                fail(closed(), doubt);
            } else if (!result.isDone()) {
                // A caller that serves a gRPC request must not pass its cancellation on to other callers' messages.
                Context callers = Context.ROOT.attach();
                try {
                    Duration left = Duration.ofNanos(Math.max(1_000_000, deadline.nanosLeft()));
                    ApiFuture<R> next = method.futureCall(
                            request, GrpcCallContext.createDefault().withTimeoutDuration(left));
                    attempt = next;
                    ApiFutures.addCallback(next, this, Runnable::run);
                } catch (RuntimeException e) {
                    fail(e, doubt);
                } finally {
                    Context.ROOT.detach(callers);
                }
            }
        }

        @Override
        public void onSuccess(R answer) {
            result.complete(answer);
        }

        @Override
        public void onFailure(Throwable cause) {
            Code code = Action.code(cause);
            doubt |= Action.leavesDoubt(code);
            long pause = ThreadLocalRandom.current().nextLong(longestPause / 2, longestPause);
            longestPause = Math.min(2 * longestPause, LONGEST_PAUSE);
            if (repeats && Action.fault(code) == Fault.UNAVAILABLE && pause + FIRST_PAUSE < deadline.nanosLeft()) {
                CompletableFuture.delayedExecutor(pause, NANOSECONDS, Runnable::run)
                        .execute(this::attempt);
            } else {
                fail(cause, doubt);
            }
        }

        void fail(Throwable cause, boolean mayBeDone) {
            result.completeExceptionally(action.failure(resource, cause, mayBeDone));
        }
    }
}

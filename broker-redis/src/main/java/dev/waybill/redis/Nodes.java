package dev.waybill.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.waybill.spi.Deadline;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The way to whichever node serves a key. Each node has one shared link for sending, and one for everything else that
 * does not block, so that neither waits behind the other. Thread-safe.
 */
final class Nodes implements AutoCloseable {
    private static final long RETRY_MILLIS = 100;

    /** Runs a task that does not block, after the pause between two tries. */
    static final Executor SHORTLY = CompletableFuture.delayedExecutor(RETRY_MILLIS, MILLISECONDS, Runnable::run);

    final Dialer dialer;
    final Directory directory;
    private final Duration timeout;
    private final LinkPool sending;
    private final LinkPool working;

    Nodes(ClientSettings settings) {
        AtomicBoolean doubted = new AtomicBoolean();
        timeout = settings.timeout;
        dialer = new Dialer(settings, () -> doubted.set(true));
        directory = new Directory(settings.deployment, dialer, doubted);
        sending = new LinkPool(dialer::primary);
        working = new LinkPool(dialer::primary);
    }

    CompletableFuture<Link> sendingLink(String key) {
        return directory.primaryOf(key).thenCompose(sending::get);
    }

    CompletableFuture<Link> link(String key) {
        return directory.primaryOf(key).thenCompose(working::get);
    }

    /** Has every primary answer a question. */
    <T> CompletableFuture<List<T>> onEach(Function<Link, CompletableFuture<T>> question) {
        return directory
                .primaries()
                .thenCompose(primaries -> all(primaries.stream()
                        .map(address -> working.get(address).thenCompose(question))
                        .toList()));
    }

    /** Blocks for a command that may safely run twice, riding out an outage for the connect timeout. */
    <T> T call(String action, String key, Function<Link, CompletableFuture<T>> command) {
        return persist(action, () -> link(key).thenCompose(command));
    }

    /** Blocks for something that may safely be tried again, riding out an outage for the connect timeout. */
    <T> T persist(String action, Supplier<CompletableFuture<T>> attempt) {
        return await(action, retrying(timeout, attempt));
    }

    /** Blocks for a link that is the caller's to close. One that comes after the caller has given up is closed. */
    Link dedicated(String action, Supplier<CompletableFuture<Link>> attempt) {
        CompletableFuture<Link> opening = retrying(timeout, attempt);
        try {
            return await(action, opening);
        } catch (TransportException e) {
            var unused = opening.thenAccept(Link::close);
            throw e;
        }
    }

    /** Tries again while Redis is unavailable and there is time for it, and then gives the last failure. */
    <T> CompletableFuture<T> retrying(Duration limit, Supplier<CompletableFuture<T>> attempt) {
        CompletableFuture<T> outcome = new CompletableFuture<>();
        retry(Deadline.after(limit.minusMillis(3 * RETRY_MILLIS)), attempt, outcome);
        return outcome;
    }

    private <T> void retry(Deadline lastStart, Supplier<CompletableFuture<T>> attempt, CompletableFuture<T> outcome) {
        var unused = CompletableFuture.completedFuture(attempt)
                .thenCompose(Supplier::get)
                .whenComplete((value, failure) -> {
                    if (failure == null) {
                        outcome.complete(value);
                    } else if (dialer.isClosed()) {
                        outcome.completeExceptionally(Dialer.closedFault());
                    } else if (Faults.of(failure).fault() != Fault.UNAVAILABLE || lastStart.hasPassed()) {
                        outcome.completeExceptionally(failure);
                    } else {
                        SHORTLY.execute(() -> retry(lastStart, attempt, outcome));
                    }
                });
    }

    /**
     * Blocks for the connect timeout at most.
     *
     * @param action what is being done, to follow "Could not"
     */
    <T> T await(String action, CompletableFuture<T> outcome) {
        return await(action, outcome, timeout);
    }

    static <T> T await(String action, CompletableFuture<T> outcome, Duration limit) {
        try {
            return outcome.get(limit.toNanos(), NANOSECONDS);
        } catch (ExecutionException e) {
            throw Faults.during(action, e);
        } catch (TimeoutException e) {
            throw new TransportException(
                    Fault.UNAVAILABLE,
                    "Could not %s: Redis did not answer within %s. Check that it runs, and whether it expects TLS."
                            .formatted(action, Text.of(limit)));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TransportException(Fault.UNAVAILABLE, "Could not " + action + ": interrupted.", e);
        }
    }

    static <T> CompletableFuture<List<T>> all(List<CompletableFuture<T>> futures) {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> futures.stream().map(CompletableFuture::join).toList());
    }

    @Override
    public void close() {
        dialer.close();
    }
}

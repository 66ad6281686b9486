package dev.waybill.core.feature.pull;

import static java.util.Objects.requireNonNull;

import dev.waybill.ConfigurationException;
import dev.waybill.Expiry;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingException;
import dev.waybill.Pull;
import dev.waybill.PullOptions;
import dev.waybill.SubscribeOptions;
import dev.waybill.TryLaterException;
import dev.waybill.core.dispatch.Grouping;
import dev.waybill.core.dispatch.Job;
import dev.waybill.core.handle.Handling;
import dev.waybill.core.handle.Invocation;
import dev.waybill.core.handle.LiveSubscription;
import dev.waybill.core.receive.Held;
import dev.waybill.core.runtime.Failures;
import dev.waybill.core.runtime.Futures;
import dev.waybill.core.runtime.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * A pull is a subscription whose handler offers its message to the reader and waits for the verdict, so behaviours,
 * retries and dead letters work as they do for any other.
 *
 * @param <T> the payload type
 */
public final class Puller<T> implements Pull<Message<T>> {
    private static final Optional<Throwable> SETTLED = Optional.empty();

    /** Long enough for closing or a rebalance to take what is handed back. */
    private static final Duration LEAVING = Duration.ofSeconds(1);

    private final Scheduler scheduler;
    private final Expiry expiry;
    private final PullOptions options;
    private volatile @Nullable LiveSubscription subscription;
    private volatile @Nullable MessagingException startFailure;

    // Guarded by this.
    private final Shelf<T> offered = new Shelf<>();
    private final List<Offer<T>> returned = new ArrayList<>();
    private @Nullable Offer<T> promised;
    private CompletableFuture<Boolean> news = new CompletableFuture<>();
    private Thread reader = Thread.currentThread();
    private boolean ended;

    private Puller(Scheduler scheduler, Expiry expiry, PullOptions options) {
        this.expiry = expiry;
        this.scheduler = scheduler;
        this.options = options;
    }

    /** See {@link MessageBroker#pull(Topics, SubscribeOptions, PullOptions)}. */
    public static <T> Pull<Message<T>> start(
            Scheduler scheduler,
            SubscribeOptions subscribing,
            PullOptions pulling,
            BiFunction<SubscribeOptions, Handling<T>, LiveSubscription> subscribe) {
        Puller<T> pull = new Puller<>(scheduler, subscribing.expiry(), pulling);
        try {
            if (subscribing.handlerTimeout().isPresent()) {
                throw new ConfigurationException("A pull has no handler to time. Leave out the handlerTimeout.");
            }
            int mark = pulling.highWaterMark();
            LiveSubscription started = subscribe.apply(
                    subscribing.window(mark, subscribing.window().bytes()),
                    new Handling<>(Handling.Kind.PULL, Grouping.singly(mark, Grouping.Order.BY_SHARD), pull::offer));
            pull.subscription = started;
            Futures.whenDone(started.closing(), (closing, failure) -> pull.end(false));
        } catch (MessagingException e) {
            pull.startFailure = e;
        }
        return pull;
    }

    /** The handler. */
    private void offer(Invocation<T> call) throws Throwable {
        Offer<T> offer = new Offer<>(call);
        add(offer);
        Futures.whenDone(offer.job.standAside(), (asked, failure) -> recall(offer));
        Optional<Throwable> failure = scheduler.join(offer.verdict);
        if (failure.isPresent()) {
            throw failure.get();
        }
    }

    private synchronized void add(Offer<T> offer) {
        if (ended || !offered.add(offer)) {
            throw new TryLaterException(ended ? LEAVING : Shelf.BEHIND_A_FAILURE);
        }
        news.complete(true);
    }

    /** Its partition is moving. If the reader has it, it counts as a running handler until the reader comes back. */
    private synchronized void recall(Offer<T> offer) {
        offer.recalled = true;
        if (offered.remove(offer)) {
            offer.handBack(LEAVING);
        }
        news.complete(true);
    }

    @Override
    public boolean hasNext() {
        MessagingException failure = startFailure;
        if (failure != null) {
            throw failure;
        }
        if (!settlesExplicitly()) {
            settle();
        }
        CompletableFuture<Boolean> change = advance();
        if (change != null) {
            awaitOffer(change);
        }
        synchronized (this) {
            return promised != null;
        }
    }

    /**
     * Promises the next offer if there is one. Returns null if there is nothing to wait for, and otherwise when to look
     * again.
     */
    private synchronized @Nullable CompletableFuture<Boolean> advance() {
        reader = Thread.currentThread();
        if (promised != null || ended) {
            return null;
        }
        // The new owner cannot start until these are back, and the reader may be waiting for what only it would bring.
        returned.stream().filter(offer -> offer.recalled).forEach(offer -> offer.handBack(LEAVING));
        returned.removeIf(offer -> offer.recalled);
        if (returned.size() >= options.highWaterMark()) {
            throw new ConfigurationException(
                    "This pull has returned %d messages that are not settled, which is its high-water mark. Call settle(), or raise the mark."
                            .formatted(returned.size()));
        }
        promised = offered.take();
        while (promised != null && promised.isStale(expiry, scheduler.now())) {
            promised.handBack(Duration.ZERO); // It has expired on the shelf, which its next go will find.
            promised = offered.take();
        }
        if (promised != null) {
            return null;
        }
        checkBytes();
        news = new CompletableFuture<>();
        return news;
    }

    /** Waiting would look like having caught up, or never end. */
    private void checkBytes() {
        if (Held.fillAShard(returned.stream().map(offer -> offer.job.held()).toList())) {
            throw new ConfigurationException(
                    "The %d messages that this pull has returned and not settled fill their partition's share of the window. Call settle(), or raise the window's bytes."
                            .formatted(returned.size()));
        }
    }

    private void awaitOffer(CompletableFuture<Boolean> first) {
        AtomicBoolean idle = new AtomicBoolean();
        Optional<Scheduler.Timer> timer = options.idleTimeout()
                .map(timeout -> scheduler.schedule(timeout, () -> {
                    synchronized (this) {
                        idle.set(true);
                        news.complete(true);
                    }
                }));
        try {
            for (CompletableFuture<Boolean> change = first; change != null && !idle.get(); change = advance()) {
                scheduler.join(change);
            }
        } catch (InterruptedException e) {
            throw Failures.interrupted("waiting for a message", e);
        } finally {
            timer.ifPresent(Scheduler.Timer::cancel);
        }
    }

    @Override
    public Message<T> next() {
        Offer<T> offer = take();
        if (offer == null && hasNext()) {
            offer = take();
        }
        if (offer == null) {
            throw new NoSuchElementException(
                    "The pull is closed, or was idle for its idleTimeout. Ask hasNext() first.");
        }
        return offer.message;
    }

    private synchronized @Nullable Offer<T> take() {
        Offer<T> offer = promised;
        promised = null;
        if (offer != null) {
            returned.add(offer);
        }
        return offer;
    }

    @Override
    public synchronized void settle() {
        returned.forEach(offer -> offer.verdict.complete(SETTLED));
        returned.clear();
    }

    @Override
    public void fail(Message<T> message, Throwable cause) {
        requireNonNull(cause, "cause");
        Offer<T> offer = takeBack(message);
        Futures.whenDone(offer.job.ended(), (done, failure) -> forgive(offer.job));
        offer.verdict.complete(Optional.of(cause));
    }

    private synchronized void forgive(Job job) {
        offered.forgive(job);
        news.complete(true);
    }

    private synchronized Offer<T> takeBack(Message<T> message) {
        Offer<T> offer = returned.stream()
                .filter(each -> each.message.equals(message))
                .findFirst()
                .orElseThrow(
                        () -> new ConfigurationException(
                                "The " + message
                                        + " is settled or handed back already, or is not from this pull. Fail a message before asking for the next."));
        returned.remove(offer);
        offered.holdUpBehind(offer);
        return offer;
    }

    @Override
    public boolean settlesExplicitly() {
        return options.settlesExplicitly();
    }

    @Override
    public void close() {
        end(true);
        LiveSubscription started = subscription;
        if (started != null) {
            started.close();
        }
    }

    /** When another thread closes the broker, the reader may still settle what it has. */
    private synchronized void end(boolean now) {
        ended = true;
        offered.takeAll().forEach(offer -> offer.handBack(LEAVING));
        if (now || Thread.currentThread().equals(reader)) {
            returned.forEach(offer -> offer.handBack(LEAVING));
            Optional.ofNullable(promised).ifPresent(offer -> offer.handBack(LEAVING));
            promised = null;
        }
        news.complete(true);
    }
}

package dev.waybill.core.boot;

import dev.waybill.BrokerClosedException;
import dev.waybill.core.feature.request.Requester;
import dev.waybill.core.handle.LiveSubscription;
import dev.waybill.core.handle.Services;
import dev.waybill.core.runtime.Failures;
import dev.waybill.core.runtime.Futures;
import dev.waybill.core.runtime.Scheduler;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Transport;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An engine's open subscriptions, and the order in which everything closes. */
final class Lifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(Lifecycle.class);

    private final Services services;
    private final Requester requester;
    private final List<LiveSubscription> subscriptions = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();

    // Guarded by this.
    private @Nullable Deadline closing;
    private @Nullable Thread shutdownHook;

    Lifecycle(Services services, Requester requester) {
        this.services = services;
        this.requester = requester;
    }

    /** Has {@code begin} give a subscription its feeds. It is closed if that fails. */
    LiveSubscription start(LiveSubscription subscription, Runnable begin) {
        synchronized (this) {
            if (closing != null) {
                throw new BrokerClosedException(services.settings().name());
            }
            subscriptions.add(subscription);
        }
        Futures.whenDone(subscription.closed(), (done, failure) -> subscriptions.remove(subscription));
        try {
            begin.run();
        } catch (RuntimeException | Error e) {
            subscription.close();
            throw e;
        }
        return subscription;
    }

    List<LiveSubscription> subscriptions() {
        return subscriptions.stream()
                .filter(subscription -> !subscription.closed().isDone())
                .toList();
    }

    synchronized boolean isClosing() {
        return closing != null;
    }

    synchronized void closeOnShutdown() {
        if (shutdownHook == null && closing == null) {
            shutdownHook = new Thread(() -> close(services.settings().closeTimeout()), "waybill-shutdown");
            Runtime.getRuntime().addShutdownHook(shutdownHook);
        }
    }

    void awaitClosed() throws InterruptedException {
        Futures.join(closed);
    }

    void close(Duration timeout) {
        boolean waitedFor =
                services.callbacks().isCurrent() || subscriptions.stream().anyMatch(LiveSubscription::isCurrent);
        Deadline deadline = startClosing(timeout);
        if (!waitedFor) {
            deadline.await(closed);
        }
    }

    /** Closes on a thread of its own, so that no caller's interrupt or handler can cut it short. */
    private synchronized Deadline startClosing(Duration timeout) {
        if (closing == null) {
            Deadline deadline = Deadline.after(timeout);
            closing = deadline;
            Deadline handlers = deadline.share(LiveSubscription.HANDLERS_PERCENT);
            Deadline settling = deadline.share(92);
            CompletableFuture<Void> consumers = LiveSubscription.startClosing(where(false), handlers, settling);
            services.scheduler().startThread("close", () -> finishClosing(consumers, handlers, settling, deadline));
        }
        return closing;
    }

    /** Responders close after the handlers, which may be asking them; sends and the inbox after both. */
    private void finishClosing(CompletableFuture<Void> consumers, Deadline handlers, Deadline settling, Deadline all) {
        try (Scheduler scheduler = services.scheduler()) {
            try (Transport transport = services.transport()) {
                handlers.await(consumers);
                CompletableFuture<Void> responders = LiveSubscription.startClosing(
                        where(true), settling.share(LiveSubscription.HANDLERS_PERCENT), settling);
                settling.await(CompletableFuture.allOf(consumers, responders));
                services.relays().close(settling);
                services.publisher().close(settling);
                requester.close(all.share(50));
            }
            services.callbacks().awaitIdle(all.share(90));
        } catch (RuntimeException e) {
            LOG.warn("Closing {} failed: {}", services.settings().name(), Failures.stack(e));
        } finally {
            removeShutdownHook();
            closed.complete(null);
        }
    }

    private List<LiveSubscription> where(boolean responder) {
        return subscriptions.stream()
                .filter(subscription -> subscription.isResponder() == responder)
                .toList();
    }

    private synchronized void removeShutdownHook() {
        try {
            if (shutdownHook != null) {
                Runtime.getRuntime().removeShutdownHook(shutdownHook);
            }
        } catch (IllegalStateException shuttingDown) {
            // The hook is what is closing the broker.
        }
    }
}

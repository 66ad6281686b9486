package dev.waybill.events;

import static java.util.Objects.requireNonNull;

import dev.waybill.ConfigurationException;
import dev.waybill.MessagingException;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Flow;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Forwards chosen events from the application's own bus to the broker. Each is either confirmed by the broker or given
 * to the failure listener, and a key's events are stored in the order that they were handed over. Thread-safe.
 *
 * <p>Until then an event is only in memory, so a crash loses it. Close the bus first, then this, then the broker.
 */
public final class EventBridge implements Consumer<Object>, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(EventBridge.class);
    private static final Duration QUIET = Duration.ofSeconds(1);
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final ThreadLocal<@Nullable EventBridge> REPORTING = new ThreadLocal<>();

    private final List<Route<?>> routes;
    private final BiConsumer<Object, Throwable> onFailure;
    private final Set<CompletableFuture<?>> pending = ConcurrentHashMap.newKeySet();
    private final Followers followers = new Followers(this::forward);
    private volatile boolean closed;

    private EventBridge(List<Route<?>> routes, BiConsumer<Object, Throwable> onFailure) {
        this.routes = List.copyOf(routes);
        this.onFailure = requireNonNull(onFailure, "onFailure");
    }

    /**
     * The listener for a bus that makes callbacks. It starts publishing an event of a chosen class on this thread, and
     * ignores any other. It blocks as {@code publishAsync} does, which holds the bus back while the broker is slow.
     * Every failure goes to the failure listener, even that the bridge is closed.
     */
    @Override
    public void accept(Object event) {
        var unused = forward(event);
    }

    /**
     * Subscribes to a bus, and asks it for no more than 256 events beyond those that are confirmed or reported.
     *
     * @return completes when the bus has ended, or this has closed, and all that it gave is confirmed or reported. It
     *     fails, and an error is logged, if the bus failed or was cut off while it had more to give
     */
    public CompletableFuture<Void> follow(Flow.Publisher<?> bus) {
        return followers.follow(requireNonNull(bus, "bus"));
    }

    /**
     * Blocks until every event is confirmed or reported. First it goes on taking from the buses that it follows, until
     * they have ended or been silent for a second, and for 20 s at most. In the failure listener it does not block. It
     * may be repeated.
     */
    @Override
    public void close() {
        close(PATIENCE);
    }

    void close(Duration patience) {
        boolean mayWait = !equals(REPORTING.get());
        followers.close(QUIET, mayWait ? patience : Duration.ZERO);
        closed = true;
        if (mayWait) {
            pending.forEach(CompletableFuture::join);
        }
    }

    /** The result never fails, and completes once the event is confirmed or reported on each of its routes. */
    private CompletableFuture<?> forward(Object event) {
        requireNonNull(event, "event");
        CompletableFuture<?> all = CompletableFuture.completedFuture(event);
        for (Route<?> route : routes) {
            if (route.local().isInstance(event)) {
                all = CompletableFuture.allOf(all, forward(event, route));
            }
        }
        return all;
    }

    @SuppressWarnings("CollectionUndefinedEquality") // A CompletableFuture equals only itself.
    private CompletableFuture<?> forward(Object event, Route<?> route) {
        CompletableFuture<Object> over = new CompletableFuture<>();
        pending.add(over); // Before closed is read, so that close() either waits for it or has it refused.
        var unused = start(event, route).whenComplete((receipt, failure) -> {
            if (failure != null) {
                report(event, failure);
            }
            pending.remove(over);
            over.complete(event);
        });
        return over;
    }

    private CompletableFuture<Receipt> start(Object event, Route<?> route) {
        if (closed) {
            return CompletableFuture.failedFuture(new MessagingException(
                    "The bridge is closed, so the event was not published. Stop the bus before closing the bridge."));
        }
        try {
            return route.start(event);
        } catch (Throwable failure) {
            return CompletableFuture.failedFuture(failure);
        }
    }

    private void report(Object event, Throwable failure) {
        EventBridge outer = REPORTING.get(); // A listener may hand the event to a bridge again.
        REPORTING.set(this);
        try {
            onFailure.accept(event, failure);
        } catch (Throwable broken) {
            LOG.error("An event of {} was not forwarded.", event.getClass(), failure);
            LOG.error("The bridge's failure listener threw on hearing of it.", broken);
        } finally {
            REPORTING.set(outer);
        }
    }

    private record Route<E>(Class<E> local, Function<E, CompletableFuture<Receipt>> publish) {

        CompletableFuture<Receipt> start(Object event) {
            return publish.apply(local.cast(event));
        }
    }

    /** Chooses what a bridge forwards. An event that several choices match is published for each. Not thread-safe. */
    public static final class Builder {
        private final IntegrationEvents events;
        private final List<Route<?>> routes = new ArrayList<>();

        Builder(IntegrationEvents events) {
            this.events = events;
        }

        /**
         * Forwards instances of the type's payload class as they are.
         *
         * @throws ConfigurationException if the payload is generic, so that its class does not identify it
         */
        @SuppressWarnings("unchecked") // It is the class of T.
        public <T> Builder forwarding(EventType<T> type) {
            if (!(type.topic().type().type() instanceof Class<?> payload)) {
                throw new ConfigurationException(
                        "The payload of %s is generic, so the bridge cannot recognize it. Name the bus's class and a conversion."
                                .formatted(type));
            }
            return forwarding((Class<T>) payload, type, event -> event);
        }

        /** Forwards instances of a class of the application's, converted to the type's payload. */
        public <E, T> Builder forwarding(Class<E> local, EventType<T> type, Function<? super E, ? extends T> convert) {
            return forwarding(local, type, convert, event -> PublishOptions.defaults());
        }

        /** As {@link #forwarding(Class, EventType, Function)}, with each event's id, key or headers. */
        public <E, T> Builder forwarding(
                Class<E> local,
                EventType<T> type,
                Function<? super E, ? extends T> convert,
                Function<? super E, PublishOptions> options) {
            requireNonNull(type, "type");
            requireNonNull(convert, "convert");
            requireNonNull(options, "options");
            if (local.isPrimitive()) {
                throw new ConfigurationException("No event is of the primitive type " + local + ". Use its wrapper.");
            }
            routes.add(
                    new Route<>(local, event -> events.publishAsync(type, convert.apply(event), options.apply(event))));
            return this;
        }

        /**
         * Makes the bridge.
         *
         * @param onFailure gets each of the bus's events that could not be converted or published, with the cause. It
         *     is called from many threads at once, and may block. The bridge does not retry, and the key's later events
         *     go on unless they were already under way
         * @throws ConfigurationException if nothing is chosen
         */
        public EventBridge start(BiConsumer<Object, Throwable> onFailure) {
            if (routes.isEmpty()) {
                throw new ConfigurationException("The bridge forwards nothing. Call forwarding(type) before start().");
            }
            return new EventBridge(routes, onFailure);
        }
    }
}

package dev.waybill.events;

import dev.waybill.Subscription;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** A running {@link EventGroup}. Thread-safe, and usable from its own handlers. */
public final class EventSubscription implements AutoCloseable {
    private final List<Subscription> subscriptions;
    private final AtomicBoolean closed = new AtomicBoolean();

    private EventSubscription(List<Subscription> subscriptions) {
        this.subscriptions = List.copyOf(subscriptions);
    }

    /** Starts all of them or none. */
    static EventSubscription start(List<Supplier<Subscription>> subscribers) {
        List<Subscription> started = new ArrayList<>();
        try {
            subscribers.forEach(subscriber -> started.add(subscriber.get()));
        } catch (RuntimeException e) {
            new EventSubscription(started).close();
            throw e;
        }
        return new EventSubscription(started);
    }

    /** Its subscriptions, one for each topic, or one for a pattern. */
    public List<Subscription> subscriptions() {
        return subscriptions;
    }

    /** {@linkplain Subscription#pause Pauses} on every topic. */
    public void pause() {
        subscriptions.forEach(Subscription::pause);
    }

    /** Carries on after {@link #pause()}. */
    public void resume() {
        subscriptions.forEach(Subscription::resume);
    }

    /**
     * {@linkplain Subscription#close Closes} on every topic, side by side. Only the first call waits for running
     * handlers.
     */
    @Override
    public void close() {
        // Handlers on two topics that both close would otherwise wait for each other.
        if (closed.compareAndSet(false, true)) {
            pause();
            subscriptions.stream().skip(1).forEach(EventSubscription::startClosing);
            // The waiting is done on this thread, where a subscription can tell its own handler.
            subscriptions.forEach(Subscription::close);
        }
    }

    private static void startClosing(Subscription subscription) {
        Thread closer = new Thread(subscription::close, "waybill-close");
        closer.setDaemon(true);
        closer.start();
    }
}

package dev.waybill.events;

import dev.waybill.Subscription;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** A running {@link EventGroup}. Thread-safe, and usable from its own handlers. */
public final class EventSubscription implements AutoCloseable {
    private final List<Subscription> subscriptions;
    private final AtomicBoolean closed = new AtomicBoolean();

    EventSubscription(List<Subscription> subscriptions) {
        this.subscriptions = List.copyOf(subscriptions);
    }

    /** Its subscriptions, one for each topic. */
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

    /** {@linkplain Subscription#close Closes} on every topic. Only the first call waits for running handlers. */
    @Override
    public void close() {
        // Handlers on two topics that both close would otherwise wait for each other.
        if (closed.compareAndSet(false, true)) {
            pause();
            subscriptions.forEach(Subscription::close);
        }
    }
}

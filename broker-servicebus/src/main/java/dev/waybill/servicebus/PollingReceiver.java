package dev.waybill.servicebus;

import dev.waybill.Window;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Receiver;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import reactor.core.publisher.Flux;

/** What all receivers do alike: wait for their links, settle, and renew the locks of single messages. */
abstract class PollingReceiver implements Receiver {
    /** The service stops sending when 5,000 deliveries are unsettled. */
    static final int MOST_UNSETTLED = 4_800;

    private static final long TICK_NANOS = Duration.ofMillis(100).toNanos();

    final Namespace namespace;
    final Source source;
    final Window window;
    final Duration lock;
    final Signal signal = new Signal();
    final Settlements settlements;
    private volatile boolean woken;

    PollingReceiver(Namespace namespace, Source source, Window window, Duration lock) {
        this.namespace = namespace;
        this.source = source;
        this.window = window;
        this.lock = lock;
        this.settlements = new Settlements(namespace, signal);
    }

    /** Blocks until the service has let it read. */
    abstract void attach();

    /** Does what is due, without blocking. */
    abstract void tend();

    /** Takes what has come for the shards that are not paused, and asks for more. */
    abstract void collect(Set<Integer> paused, List<Delivery> into);

    @Override
    public List<Delivery> poll(Set<Integer> paused, Duration maxWait) {
        Deadline deadline = Deadline.after(maxWait);
        List<Delivery> deliveries = new ArrayList<>();
        while (true) {
            check();
            collect(paused, deliveries);
            if (!deliveries.isEmpty() || woken || deadline.hasPassed()) {
                woken = false;
                return deliveries;
            }
            signal.await(Math.min(TICK_NANOS, deadline.nanosLeft()));
        }
    }

    private void check() {
        if (namespace.isClosed()) {
            throw Namespace.closedFailure();
        }
        signal.check();
        tend();
    }

    @Override
    public final void wake() {
        woken = true;
        signal.ring();
    }

    @Override
    public void ack(List<Delivery> done) {
        settlements.complete(done);
    }

    /** Waits for as long as there is progress, since a key's completions go one at a time. */
    @Override
    public final void flush() {
        Duration patience = namespace.settings().given().connectTimeout();
        Deadline deadline = Deadline.after(patience);
        for (int before = settlements.pending(); settlements.pending() > 0; ) {
            check();
            if (settlements.pending() < before) {
                before = settlements.pending();
                deadline = Deadline.after(patience);
            } else if (deadline.hasPassed()) {
                throw new TransportException(
                        Fault.UNAVAILABLE,
                        "Service Bus settled nothing of " + source + " for " + Text.of(patience) + ".");
            }
            signal.await(TICK_NANOS);
        }
    }

    @Override
    public boolean isAttached() {
        return !signal.hasFailed();
    }

    @Override
    public Duration lease() {
        return lock;
    }

    /** A session's lock covers its messages. A renewal that fails shows when the message is settled. */
    @Override
    public final void renew(List<Delivery> held) {
        Namespace.run(() -> Flux.fromIterable(held)
                .cast(Received.class)
                .filter(received -> received.feed().client().getSessionId() == null)
                .flatMap(received -> received.feed()
                        .client()
                        .renewMessageLock(received.message())
                        .timeout(lock)
                        .onErrorComplete())
                .subscribe());
    }
}

package dev.waybill.core.send;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.BrokerClosedException;
import dev.waybill.EncodedMessage;
import dev.waybill.MessagingException;
import dev.waybill.Position;
import dev.waybill.Receipt;
import dev.waybill.core.config.Settings;
import dev.waybill.core.runtime.Budget;
import dev.waybill.core.runtime.Futures;
import dev.waybill.core.topology.Faults;
import dev.waybill.core.topology.Topology;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Frame;
import dev.waybill.spi.Sender;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/** Hands encoded messages to the transport, within the send window, and reports what became of them. */
public final class Forwarder {
    private static final int MOST_INBOXES = 1_000;

    private final Transport transport;
    private final Topology topology;
    private final Settings settings;
    private final Callbacks callbacks;
    private final Budget window;
    private final Duration patience;
    private final Fences fences = new Fences();
    private final ConcurrentMap<String, Outlet> outlets = new ConcurrentHashMap<>();
    private final Queue<Destination> inboxes = new LinkedBlockingQueue<>();
    private volatile boolean closed;

    /** A forwarder over a transport. */
    public Forwarder(Transport transport, Topology topology, Settings settings, Callbacks callbacks) {
        this.transport = transport;
        this.topology = topology;
        this.settings = settings;
        this.callbacks = callbacks;
        this.patience = settings.sendTimeout().multipliedBy(2);
        this.window = new Budget(settings.sendWindow());
    }

    /**
     * Starts one of the engine's own sends, which a full window cannot hold up. The future may complete on a client's
     * I/O thread, so none of the application's code may hang on it.
     */
    public CompletableFuture<Receipt> send(Destination topic, EncodedMessage message) {
        return send(Leg.direct(topic, message), Errand.ofEngine(false));
    }

    /** Starts a send, and never throws. It blocks only to declare a topic or open its sender. */
    CompletableFuture<Receipt> send(Leg leg, Errand errand) {
        Destination topic = leg.topic();
        EncodedMessage message = leg.message();
        try {
            checkOpen();
            Outlet outlet = outlet(topic);
            Send send = new Send(outlet, leg, errand);
            Sender sender = outlet.sender();
            if (fences.stop(topic, message.key(), errand)) {
                return CompletableFuture.failedFuture(Faults.ofPublish(
                        message,
                        new TransportException(
                                Fault.UNAVAILABLE,
                                "It was queued behind a message that failed. Publish them again in order.")));
            }
            window.take(send.size());
            sender.send(send);
            return send.outcome;
        } catch (RuntimeException e) {
            CompletableFuture<Receipt> refused = CompletableFuture.failedFuture(
                    e instanceof TransportException why ? Faults.ofRefusal(message, why) : e);
            raiseFence(topic, message, errand, refused);
            return refused;
        }
    }

    /** Throws what a send would be refused with before it reached the transport. */
    void check(Destination topic, EncodedMessage message) {
        checkOpen();
        try {
            outlet(topic).admit(topic, message, Frame.size(message.key(), message.body(), message.headers()));
        } catch (TransportException e) {
            throw Faults.ofRefusal(message, e);
        }
    }

    private void raiseFence(
            Destination topic, EncodedMessage message, Errand errand, CompletableFuture<Receipt> outcome) {
        byte[] key = message.key();
        if (key != null) {
            fences.raise(Fences.Lane.of(topic, key), errand, requireNonNullElse(errand.told(), outcome));
        }
    }

    Fences fences() {
        return fences;
    }

    /** The topic's outlet, which is made only once the topic is known to exist as it is described. */
    Outlet outlet(Destination topic) {
        Outlet known = outlets.get(topic.name());
        if (known != null) {
            return known;
        }
        topology.layout(topic);
        Outlet opened = outlets.computeIfAbsent(topic.name(), name -> new Outlet(transport, topology, topic));
        if (topic.kind() == Destination.Kind.REPLIES && inboxes.add(topic) && inboxes.size() > MOST_INBOXES) {
            Optional.ofNullable(inboxes.poll())
                    .ifPresent(this::forget); // Callers come and go, each perhaps with an inbox of its own.
        }
        return opened;
    }

    /** Lets go of a topic that may be gone. */
    public void forget(Destination topic) {
        topology.forget(topic);
        Optional.ofNullable(outlets.remove(topic.name())).ifPresent(Outlet::close);
    }

    /** Refuses a caller who is interrupted, and so could not be held back by a full window. */
    void checkRoom() {
        if (window.isFull() && Thread.currentThread().isInterrupted()) {
            throw new MessagingException("Interrupted while the send window was full, so the message was not sent.");
        }
    }

    /** Blocks while the window is full, for as long as its messages may take. */
    public void awaitRoom() {
        awaitRoom(patience);
    }

    /** Blocks while the window is full. */
    public void awaitRoom(Duration limit) {
        window.awaitRoom(limit);
        callbacks.awaitRoom();
    }

    /** Throws once sends are refused. */
    public void checkOpen() {
        if (closed) {
            throw new BrokerClosedException(settings.name());
        }
    }

    /** Refuses further sends, and waits for those under way. */
    public void close(Deadline deadline) {
        closed = true;
        window.awaitEmpty(deadline);
        outlets.values().forEach(Outlet::close);
    }

    /** One message in the transport's hands. */
    private final class Send extends Post {
        private final CompletableFuture<Receipt> outcome = new CompletableFuture<>();
        private final Errand errand;
        private final boolean observed;

        Send(Outlet outlet, Leg leg, Errand errand) {
            super(outlet, leg);
            this.errand = errand;
            this.observed = errand.isObserved();
        }

        @Override
        public void stored(@Nullable Position position) {
            report(receipt(position), null);
        }

        @Override
        public void failed(TransportException why) {
            raiseFence(outlet().topic(), message(), errand, outcome);
            outlet().failed(why);
            report(null, Faults.ofPublish(message(), why));
        }

        private void report(@Nullable Receipt receipt, @Nullable Throwable failure) {
            if (observed) {
                callbacks.settle(outcome, receipt, failure);
            } else {
                Futures.settle(outcome, receipt, failure);
            }
            window.release(size());
        }
    }
}

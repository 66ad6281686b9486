package dev.waybill.core.send;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.BrokerClosedException;
import dev.waybill.EncodedMessage;
import dev.waybill.Header;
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
import dev.waybill.spi.Layout;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.Sender;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.List;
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
    private final Queue<Outlet> inboxes = new LinkedBlockingQueue<>();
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
        return send(topic, message, Errand.ofEngine(false));
    }

    /** Starts a send, and never throws. It blocks only to declare a topic or open its sender. */
    CompletableFuture<Receipt> send(Destination topic, EncodedMessage message, Errand errand) {
        try {
            checkOpen();
            Layout layout = topology.layout(topic);
            Outlet outlet = outlet(topic);
            Send send = new Send(outlet, layout.partitions(), message, errand);
            if (send.size > layout.maxMessageBytes()) {
                topology.forget(topic); // So that raising the limit on the broker takes effect.
                throw new TransportException(
                        Fault.REFUSED,
                        "It has %d bytes, and the limit is %d. Send less, or raise the limit on the broker."
                                .formatted(send.size, layout.maxMessageBytes()));
            }
            Sender sender = outlet.sender();
            if (fences.stop(topic, message.key(), errand)) {
                return CompletableFuture.failedFuture(Faults.ofPublish(
                        message,
                        new TransportException(
                                Fault.UNAVAILABLE,
                                "It was queued behind a message that failed. Publish them again in order.")));
            }
            window.take(send.size);
            sender.send(send);
            return send.outcome;
        } catch (RuntimeException e) {
            CompletableFuture<Receipt> refused =
                    CompletableFuture.failedFuture(e instanceof TransportException why ? refusal(message, why) : e);
            raiseFence(topic, message, errand, refused);
            return refused;
        }
    }

    private static MessagingException refusal(EncodedMessage message, TransportException why) {
        return why.fault() == Fault.MISSING ? Faults.translate(why) : Faults.ofPublish(message, why);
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

    private Outlet outlet(Destination topic) {
        Outlet known = outlets.get(topic.name());
        if (known != null) {
            return known;
        }
        Outlet opened = outlets.computeIfAbsent(topic.name(), name -> new Outlet(transport, topic));
        if (topic.kind() == Destination.Kind.REPLIES) {
            inboxes.add(opened);
            forgetOldInbox();
        }
        return opened;
    }

    /** Callers come and go, each perhaps with an inbox of its own. */
    private void forgetOldInbox() {
        Outlet oldest = inboxes.size() > MOST_INBOXES ? inboxes.poll() : null;
        if (oldest != null && outlets.remove(oldest.topic().name(), oldest)) {
            topology.forget(oldest.topic());
            oldest.close();
        }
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
    private final class Send implements Parcel {
        private final CompletableFuture<Receipt> outcome = new CompletableFuture<>();
        private final Outlet outlet;
        private final int partitions;
        private final EncodedMessage message;
        private final Errand errand;
        private final int size;

        // Copied, so that a confirmation costs the I/O thread one cache miss and not four.
        private final String topicName;
        private final String id;
        private final boolean observed;

        Send(Outlet outlet, int partitions, EncodedMessage message, Errand errand) {
            this.outlet = outlet;
            this.partitions = partitions;
            this.message = message;
            this.errand = errand;
            this.topicName = message.topic().name();
            this.id = message.id();
            this.observed = errand.isObserved();
            this.size = Parcel.super.size();
        }

        @Override
        public byte @Nullable [] key() {
            return message.key();
        }

        @Override
        public byte @Nullable [] body() {
            return message.body();
        }

        @Override
        public List<Header> headers() {
            return message.headers();
        }

        @Override
        public int size() {
            return size;
        }

        @Override
        public int partition() {
            return outlet.partition(message.key(), partitions);
        }

        @Override
        public boolean allowsNoSubscribers() {
            return switch (outlet.topic().kind()) {
                case TOPIC -> message.topic().allowsNoSubscribers();
                case DEAD_LETTERS, REDELIVERIES -> false;
                case REQUESTS, REPLIES -> true;
            };
        }

        @Override
        public void stored(@Nullable Position position) {
            report(new Receipt(topicName, id, Optional.ofNullable(position)), null);
        }

        @Override
        public void failed(TransportException why) {
            raiseFence(outlet.topic(), message, errand, outcome);
            if (why.fault() == Fault.MISSING || why.fault() == Fault.NO_SUBSCRIBERS) {
                topology.forget(outlet.topic());
            }
            report(null, Faults.ofPublish(message, why));
        }

        private void report(@Nullable Receipt receipt, @Nullable Throwable failure) {
            if (observed) {
                callbacks.settle(outcome, receipt, failure);
            } else {
                Futures.settle(outcome, receipt, failure);
            }
            window.release(size);
        }
    }
}

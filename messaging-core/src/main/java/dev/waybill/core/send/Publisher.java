package dev.waybill.core.send;

import static dev.waybill.spi.Text.quote;

import dev.waybill.BrokerClosedException;
import dev.waybill.EncodedMessage;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingException;
import dev.waybill.Outgoing;
import dev.waybill.PublishException;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import dev.waybill.Topic;
import dev.waybill.core.config.Settings;
import dev.waybill.core.runtime.Failures;
import dev.waybill.core.runtime.Futures;
import dev.waybill.core.runtime.Scheduler;
import dev.waybill.core.topology.Names;
import dev.waybill.core.wire.EnvelopeWriter;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The ways to publish, each built from validation, the encoder and the forwarder. */
public final class Publisher {
    private final Validation validation;
    private final Encoder encoder;
    private final Forwarder forwarder;
    private final Postponer postponer;
    private final Callbacks callbacks;
    private final Names names;
    private final Scheduler scheduler;
    private final AwaitingValidation awaitingValidation;
    private final Settings settings;
    private volatile boolean closing;

    /** Joins the parts. */
    public Publisher(
            Validation validation,
            Encoder encoder,
            Forwarder forwarder,
            Postponer postponer,
            Callbacks callbacks,
            Names names,
            Scheduler scheduler,
            Settings settings) {
        this.validation = validation;
        this.encoder = encoder;
        this.forwarder = forwarder;
        this.postponer = postponer;
        this.callbacks = callbacks;
        this.names = names;
        this.scheduler = scheduler;
        this.settings = settings;
        this.awaitingValidation = new AwaitingValidation(forwarder.fences(), callbacks, settings);
    }

    /** See {@link MessageBroker#publish}. */
    public <T> Receipt publish(Topic<T> topic, T payload, PublishOptions options) {
        Draft<T> draft = draft(topic, payload, options);
        return confirmed(start(draft, Errand.awaited(null)), draft.id());
    }

    /** See {@link MessageBroker#publishTombstone(Topic, PublishOptions)}. */
    public Receipt publishTombstone(Topic<?> topic, PublishOptions options) {
        Draft<?> draft = Draft.tombstone(topic, options, scheduler.millis());
        return confirmed(start(draft, Errand.awaited(null)), draft.id());
    }

    /** See {@link MessageBroker#publishAsync}. */
    public <T> CompletableFuture<Receipt> publishAsync(Topic<T> topic, T payload, PublishOptions options) {
        return unawaited(() -> start(draft(topic, payload, options), Errand.unawaited()));
    }

    /** See {@link MessageBroker#publishAll}. */
    public <T> List<Receipt> publishAll(
            Topic<T> topic, Iterable<? extends T> payloads, Function<? super T, PublishOptions> options) {
        return all(
                payloads,
                payload -> topic.name(),
                (payload, told) -> start(draft(topic, payload, options.apply(payload)), Errand.awaited(told)));
    }

    /** See {@link MessageBroker#forwardAll}. */
    public List<Receipt> forwardAll(Iterable<EncodedMessage> messages) {
        return all(
                messages, message -> message.topic().name(), (message, told) -> forward(message, Errand.awaited(told)));
    }

    private <M> List<Receipt> all(
            Iterable<M> messages,
            Function<M, String> topic,
            BiFunction<M, CompletableFuture<?>, CompletableFuture<Receipt>> start) {
        Volley volley = new Volley();
        Set<String> topics = new TreeSet<>();
        try {
            for (M message : messages) {
                topics.add(topic.apply(message));
                forwarder.checkRoom();
                if (!volley.add(start.apply(message, volley.returned()))) {
                    break;
                }
                forwarder.awaitRoom();
            }
        } catch (RuntimeException | Error e) {
            volley.add(CompletableFuture.failedFuture(e));
        }
        return volley.receipts(topics.isEmpty() ? "the broker" : String.join(", ", topics));
    }

    /** See {@link MessageBroker#encode}. */
    public <T> EncodedMessage encode(Topic<T> topic, T payload, PublishOptions options) {
        return encode(draft(topic, payload, options));
    }

    EncodedMessage encodeTombstone(Topic<?> topic, PublishOptions options) {
        return encode(Draft.tombstone(topic, options, scheduler.millis()));
    }

    /** An empty transaction. */
    public Shipment newShipment() {
        return new Shipment(this, postponer, forwarder, names, settings.sendWindow());
    }

    private <T> EncodedMessage encode(Draft<T> draft) {
        Topic<T> topic = draft.topic();
        AtomicReference<@Nullable EncodedMessage> encoded = new AtomicReference<>();
        try {
            Futures.join(validation.ofPublish(topic, draft.payload()));
            Futures.join(encoder.encodeOnly(draft, message -> {
                encoded.set(message);
                return CompletableFuture.completedFuture(new Receipt(topic.name(), message.id(), Optional.empty()));
            }));
        } catch (InterruptedException e) {
            throw Failures.interrupted("encoding a message for " + topic.name(), e);
        }
        return Optional.ofNullable(encoded.get())
                .orElseThrow(() -> new MessagingException(
                        "An egress behaviour did not pass the message on, so there is nothing to encode."));
    }

    /** See {@link MessageBroker#forward}. */
    public Receipt forward(EncodedMessage message) {
        return confirmed(forward(message, Errand.awaited(null)), message.id());
    }

    /** See {@link MessageBroker#forwardAsync}. */
    public CompletableFuture<Receipt> forwardAsync(EncodedMessage message) {
        return unawaited(() -> forward(message, Errand.unawaited()));
    }

    /** Starts sending a request or a reply, and never throws. The future may complete on a client's I/O thread. */
    public CompletableFuture<Receipt> send(Destination to, Draft<?> draft) {
        return Futures.capture(() -> send(to, draft, Errand.ofEngine(encoder.hasBehaviors())));
    }

    /** Waits for the publishes under way, and refuses more. */
    public void close(Deadline deadline) {
        closing = true;
        awaitingValidation.awaitEmpty(deadline.share(50));
        validation.abandon(new BrokerClosedException(settings.name()));
        forwarder.close(deadline);
    }

    private <T> Draft<T> draft(Topic<T> topic, T payload, PublishOptions options) {
        return Draft.of(Outgoing.Kind.PUBLISH, topic, payload, options, List.of(), scheduler.millis());
    }

    private CompletableFuture<Receipt> forward(EncodedMessage message, Errand errand) {
        return forwarder.send(postponer.route(names.topic(message.topic()), EnvelopeWriter.keepingId(message)), errand);
    }

    private <T> CompletableFuture<Receipt> start(Draft<T> draft, Errand direct) {
        if (closing) {
            throw new BrokerClosedException(settings.name());
        }
        Destination to = names.topic(draft.topic());
        CompletableFuture<Void> verdict = validation.ofPublish(draft.topic(), draft.payload());
        boolean waits = !verdict.isDone() || awaitingValidation.holds(to, draft.key());
        if (!waits && !verdict.isCompletedExceptionally() && !encoder.hasBehaviors()) {
            return send(to, draft, direct);
        }
        CompletableFuture<Receipt> outcome = new CompletableFuture<>();
        Errand errand = direct.endingIn(outcome);
        if (waits) {
            awaitingValidation.add(
                    to,
                    draft.key(),
                    errand,
                    verdict,
                    () -> Futures.whenDone(
                            Futures.capture(() -> send(to, draft, errand)),
                            (receipt, failure) -> callbacks.settle(outcome, receipt, failure)),
                    outcome::completeExceptionally);
        } else {
            Futures.whenDone(
                    verdict.thenCompose(valid -> send(to, draft, errand)),
                    (receipt, failure) -> Futures.settle(outcome, receipt, failure));
        }
        return outcome;
    }

    private CompletableFuture<Receipt> send(Destination to, Draft<?> draft, Errand errand) {
        return encoder.encode(draft, message -> forwarder.send(postponer.route(to, message), errand));
    }

    /** Starts a send that the caller does not wait for: the window does, and so does the caller's handler. */
    private CompletableFuture<Receipt> unawaited(Supplier<CompletableFuture<Receipt>> start) {
        CompletableFuture<Receipt> outcome = Futures.capture(() -> {
            forwarder.checkRoom();
            return start.get();
        });
        HandlerScope.track(outcome);
        forwarder.awaitRoom();
        return outcome;
    }

    private static Receipt confirmed(CompletableFuture<Receipt> outcome, String id) {
        try {
            return Futures.join(outcome);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PublishException(
                    "Interrupted before message " + quote(id) + " was confirmed, so it may have been stored.",
                    id,
                    true,
                    e);
        }
    }
}

package dev.waybill.core.send;

import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNullElse;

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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The ways to publish, each built from validation, the encoder and the forwarder. */
public final class Publisher {
    private final Validation validation;
    private final Encoder encoder;
    private final Forwarder forwarder;
    private final Callbacks callbacks;
    private final Names names;
    private final Scheduler scheduler;
    private final AwaitingValidation awaitingValidation;
    private final String name;
    private volatile boolean closing;

    /** Joins the parts. */
    public Publisher(
            Validation validation,
            Encoder encoder,
            Forwarder forwarder,
            Callbacks callbacks,
            Names names,
            Scheduler scheduler,
            Settings settings) {
        this.validation = validation;
        this.encoder = encoder;
        this.forwarder = forwarder;
        this.callbacks = callbacks;
        this.names = names;
        this.scheduler = scheduler;
        this.name = settings.name();
        this.awaitingValidation = new AwaitingValidation(forwarder.fences(), callbacks, settings);
    }

    /** See {@link MessageBroker#publish}. */
    public <T> Receipt publish(Topic<T> topic, T payload, PublishOptions options) {
        Draft<T> draft = draft(topic, payload, options);
        return confirmed(start(draft, false, null), draft.id());
    }

    /** See {@link MessageBroker#publishAsync}. */
    public <T> CompletableFuture<Receipt> publishAsync(Topic<T> topic, T payload, PublishOptions options) {
        return unawaited(() -> start(draft(topic, payload, options), true, null));
    }

    /** See {@link MessageBroker#publishAll}. */
    public <T> List<Receipt> publishAll(
            Topic<T> topic, Iterable<? extends T> payloads, Function<? super T, PublishOptions> options) {
        Batch batch = new Batch();
        try {
            for (T payload : payloads) {
                forwarder.checkRoom();
                if (!batch.add(start(draft(topic, payload, options.apply(payload)), false, batch.returned()))) {
                    break;
                }
                forwarder.awaitRoom();
            }
        } catch (RuntimeException | Error e) {
            batch.add(CompletableFuture.failedFuture(e));
        }
        return batch.receipts(topic.name());
    }

    /** See {@link MessageBroker#encode}. */
    public <T> EncodedMessage encode(Topic<T> topic, T payload, PublishOptions options) {
        Draft<T> draft = draft(topic, payload, options);
        AtomicReference<@Nullable EncodedMessage> encoded = new AtomicReference<>();
        try {
            Futures.join(validation.ofPublish(topic, payload));
            Futures.join(encoder.encode(draft, message -> {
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
        return confirmed(forward(message, false), message.id());
    }

    /** See {@link MessageBroker#forwardAsync}. */
    public CompletableFuture<Receipt> forwardAsync(EncodedMessage message) {
        return unawaited(() -> forward(message, true));
    }

    /** Starts sending a request or a reply, and never throws. The future may complete on a client's I/O thread. */
    public CompletableFuture<Receipt> send(Destination to, Draft<?> draft) {
        return Futures.capture(() -> {
            return send(to, draft, Errand.ofEngine(encoder.hasBehaviors()));
        });
    }

    /** Waits for the publishes under way, and refuses more. */
    public void close(Deadline deadline) {
        closing = true;
        awaitingValidation.awaitEmpty(deadline.share(50));
        validation.abandon(new BrokerClosedException(name));
        forwarder.close(deadline);
    }

    private <T> Draft<T> draft(Topic<T> topic, T payload, PublishOptions options) {
        return Draft.of(Outgoing.Kind.PUBLISH, topic, payload, options, List.of(), scheduler.millis());
    }

    private CompletableFuture<Receipt> forward(EncodedMessage message, boolean observed) {
        return forwarder.send(
                names.topic(message.topic()),
                EnvelopeWriter.keepingId(message),
                Errand.ofCaller(observed, null, observed));
    }

    /** {@code told} is done once the caller can know the outcome; null if the returned future says so. */
    private <T> CompletableFuture<Receipt> start(
            Draft<T> draft, boolean observed, @Nullable CompletableFuture<?> told) {
        if (closing) {
            throw new BrokerClosedException(name);
        }
        Destination to = names.topic(draft.topic());
        CompletableFuture<Void> verdict = validation.ofPublish(draft.topic(), draft.payload());
        boolean waits = !verdict.isDone() || awaitingValidation.holds(to, draft.key());
        if (!waits && !verdict.isCompletedExceptionally() && !encoder.hasBehaviors()) {
            return send(to, draft, Errand.ofCaller(observed, told, observed));
        }
        CompletableFuture<Receipt> outcome = new CompletableFuture<>();
        Errand errand = Errand.ofCaller(true, requireNonNullElse(told, outcome), observed);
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
        return encoder.encode(draft, message -> forwarder.send(to, message, errand));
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

package dev.waybill.opentelemetry;

import static dev.waybill.opentelemetry.Conventions.CONVERSATION_ID;
import static dev.waybill.opentelemetry.Conventions.DESTINATION;
import static dev.waybill.opentelemetry.Conventions.MESSAGES;
import static dev.waybill.opentelemetry.Conventions.MESSAGE_ID;
import static dev.waybill.opentelemetry.Propagation.spanOf;

import dev.waybill.EgressBehavior;
import dev.waybill.Message;
import dev.waybill.Outgoing;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.metrics.DoubleHistogram;
import io.opentelemetry.api.metrics.LongCounter;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** A span for each outgoing message, which lasts until the broker has confirmed it. */
final class Sending implements EgressBehavior {
    private final Tracer tracer;
    private final Labels labels;
    private final Propagation propagation;
    private final DoubleHistogram duration;
    private final LongCounter sent;

    Sending(Tracer tracer, Meter meter, Labels labels, Propagation propagation) {
        this.tracer = tracer;
        this.labels = labels;
        this.propagation = propagation;
        duration = Conventions.duration(
                meter, "messaging.client.operation.duration", "The time until a message is confirmed, or encoded.");
        sent = Conventions.counter(meter, "messaging.client.sent.messages", MESSAGES, "Attempts to send a message.");
    }

    @Override
    public CompletableFuture<Receipt> send(Outgoing message, Chain chain) {
        PublishOptions options = message.options();
        Attributes operation = operation(message);
        Context parent = parent(options);
        SpanContext given = propagation.given(options);
        SpanBuilder builder = tracer.spanBuilder(Conventions.spanName(operation))
                .setParent(parent)
                .setSpanKind(given.isValid() ? SpanKind.CLIENT : SpanKind.PRODUCER)
                .addLink(given)
                .setAllAttributes(operation)
                .setAttribute(DESTINATION, message.topic())
                .setAttribute(MESSAGE_ID, message.id())
                .setAttribute(CONVERSATION_ID, options.correlationId().orElseGet(message::id));
        Send send = new Send(message.encodedOnly(), operation, builder.startSpan(), System.nanoTime());
        Context context = parent.with(send.span());
        try (Scope scope = context.makeCurrent()) {
            PublishOptions carrying = given.isValid()
                    ? propagation.inject(parent.with(Span.wrap(given)), options, false)
                    : propagation.inject(context, options, true);
            return chain.proceed(message.withOptions(carrying))
                    .whenComplete((receipt, failure) -> end(send, context, receipt, failure));
        } catch (Throwable failure) {
            end(send, context, null, failure);
            throw failure;
        }
    }

    private Attributes operation(Outgoing message) {
        if (message.encodedOnly()) {
            return labels.ofOperation("create", "create", message.topic(), Optional.empty());
        }
        String name = switch (message.kind()) {
            case PUBLISH -> "send";
            case REQUEST -> "request";
            case REPLY -> "reply";
        };
        return labels.ofOperation(name, "send", message.topic(), Optional.empty());
    }

    /** The thread of a reply, a batch or a pull is in no one message's trace, so there the cause has to say. */
    private Context parent(PublishOptions options) {
        Context current = Context.current();
        Optional<Message<?>> cause = options.cause();
        if (cause.isEmpty() || (spanOf(current).isValid() && !Processing.isOfBatch(current))) {
            return current;
        }
        Context carried = propagation.extract(cause.get());
        return spanOf(carried).isValid() ? carried : current;
    }

    private void end(Send send, Context context, @Nullable Receipt receipt, @Nullable Throwable thrown) {
        Throwable failure =
                thrown instanceof CompletionException && thrown.getCause() != null ? thrown.getCause() : thrown;
        Span span = send.span();
        if (failure != null) {
            Conventions.setFailure(span, failure);
            span.recordException(failure);
        } else if (receipt != null) {
            receipt.position().ifPresent(position -> Conventions.setPosition(span, send.operation(), position));
        }
        Attributes outcome = Conventions.outcome(send.operation(), failure);
        duration.record(Conventions.secondsSince(send.started()), outcome, context);
        if (!send.encodedOnly()) {
            sent.add(1, outcome, context);
        }
        span.end();
    }

    private record Send(boolean encodedOnly, Attributes operation, Span span, long started) {}
}

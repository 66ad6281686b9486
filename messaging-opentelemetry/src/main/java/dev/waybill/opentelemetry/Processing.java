package dev.waybill.opentelemetry;

import static dev.waybill.opentelemetry.Conventions.ATTEMPT;
import static dev.waybill.opentelemetry.Conventions.BATCH_SIZE;
import static dev.waybill.opentelemetry.Conventions.CONVERSATION_ID;
import static dev.waybill.opentelemetry.Conventions.DESTINATION;
import static dev.waybill.opentelemetry.Conventions.ERROR_TYPE;
import static dev.waybill.opentelemetry.Conventions.GROUP;
import static dev.waybill.opentelemetry.Conventions.MESSAGES;
import static dev.waybill.opentelemetry.Conventions.MESSAGE_ID;
import static dev.waybill.opentelemetry.Conventions.TRY_LATER;
import static dev.waybill.opentelemetry.Propagation.spanOf;

import dev.waybill.IngressBehavior;
import dev.waybill.Message;
import dev.waybill.TryLaterException;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.metrics.DoubleHistogram;
import io.opentelemetry.api.metrics.LongCounter;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.ContextKey;
import io.opentelemetry.context.Scope;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A span for each attempt at a message, in the trace that sent it.
 *
 * <p>Being entered again on the same thread means a batch. Its handler must not run under one message's trace, baggage
 * and ids, so from the second message on the context is that of a further span, which is linked with them all.
 */
final class Processing implements IngressBehavior {
    private static final ContextKey<Span> BATCH = ContextKey.named("waybill-batch");

    @SuppressWarnings("ThreadLocalUsage") // Emptied after each call. A shared one would take two installs for a batch.
    private final ThreadLocal<@Nullable Call> running = new ThreadLocal<>();

    private final Tracer tracer;
    private final Labels labels;
    private final Propagation propagation;
    private final DoubleHistogram duration;
    private final LongCounter consumed;

    Processing(Tracer tracer, Meter meter, Labels labels, Propagation propagation) {
        this.tracer = tracer;
        this.labels = labels;
        this.propagation = propagation;
        duration = Conventions.duration(meter, "messaging.process.duration", "The time that an attempt takes.");
        consumed = Conventions.counter(
                meter, "messaging.client.consumed.messages", MESSAGES, "Attempts to handle a message.");
    }

    /** Whether the context's span is that of a whole batch. */
    static boolean isOfBatch(Context context) {
        return Span.fromContext(context).equals(context.get(BATCH));
    }

    @Override
    public void handle(Message<?> message, Chain chain) throws Exception {
        Attempt attempt = start(message);
        Call outer = running.get();
        Call call = outer == null ? new Call(attempt) : outer;
        Throwable failure = null;
        running.set(call);
        try (Scope scope = (outer == null ? attempt.context() : call.join(attempt, chain)).makeCurrent();
                LogContext ids = outer == null ? LogContext.of(message) : LogContext.ofNone()) {
            chain.proceed();
        } catch (Throwable thrown) {
            failure = thrown;
            throw thrown;
        } finally {
            if (outer == null) {
                running.remove();
                call.end(failure);
            }
            Throwable thrown = failure;
            chain.onOutcome(succeeded -> end(attempt, succeeded, thrown));
        }
    }

    private Attempt start(Message<?> message) {
        Attributes operation = operation(message.topic(), message.group());
        Context sender = propagation.extract(message);
        SpanBuilder builder = span(operation, message.group())
                .setParent(sender)
                .addLink(spanOf(sender))
                .setAttribute(DESTINATION, message.topic())
                .setAttribute(MESSAGE_ID, message.id())
                .setAttribute(CONVERSATION_ID, message.correlationId())
                .setAttribute(ATTEMPT, message.attempt());
        Span span = builder.startSpan();
        message.position().ifPresent(position -> Conventions.setPosition(span, operation, position));
        return new Attempt(operation, spanOf(sender), span, sender.with(span), System.nanoTime());
    }

    /** An attempt can fail with nothing thrown, by a timeout or a commit, and succeed in a batch that threw. */
    private void end(Attempt attempt, boolean succeeded, @Nullable Throwable thrown) {
        Throwable failure = succeeded ? null : thrown;
        Attributes outcome = Conventions.outcome(attempt.operation(), failure);
        if (!succeeded && thrown == null) {
            outcome = outcome.toBuilder().put(ERROR_TYPE, Conventions.OTHER).build();
            attempt.span().setAttribute(ERROR_TYPE, Conventions.OTHER).setStatus(StatusCode.ERROR);
        }
        if (!(failure instanceof TryLaterException)) {
            duration.record(Conventions.secondsSince(attempt.started()), outcome, attempt.context());
            consumed.add(1, outcome, attempt.context());
        }
        end(attempt.span(), failure);
    }

    private static void end(Span span, @Nullable Throwable failure) {
        if (failure instanceof TryLaterException) {
            span.setAttribute(TRY_LATER, true);
        } else if (failure != null) {
            Conventions.setFailure(span, failure);
        }
        span.end();
    }

    private Attributes operation(String topic, Optional<String> group) {
        return labels.ofOperation("process", "process", topic, group);
    }

    private SpanBuilder span(Attributes operation, Optional<String> group) {
        SpanBuilder builder = tracer.spanBuilder(Conventions.spanName(operation))
                .setSpanKind(SpanKind.CONSUMER)
                .setAllAttributes(operation);
        group.ifPresent(name -> builder.setAttribute(GROUP, name));
        return builder;
    }

    private record Attempt(Attributes operation, SpanContext sender, Span span, Context context, long started) {}

    /** One call of a handler, for one message until a second joins. */
    private final class Call {
        private final Attempt first;
        private @Nullable Span batch;
        private long size = 1;

        Call(Attempt first) {
            this.first = first;
        }

        Context join(Attempt next, Chain chain) {
            if (batch == null) {
                Optional<String> group = chain.subscription().group();
                batch = span(operation(chain.subscription().topic(), group), group)
                        .setNoParent()
                        .addLink(first.sender())
                        .startSpan();
                first.span().addLink(batch.getSpanContext());
            }
            size++;
            batch.addLink(next.sender());
            next.span().addLink(batch.getSpanContext());
            return Context.root().with(batch).with(BATCH, batch);
        }

        /** The stack trace is recorded once, on the span that the handler ran in. */
        void end(@Nullable Throwable failure) {
            if (failure != null && !(failure instanceof TryLaterException)) {
                (batch == null ? first.span() : batch).recordException(failure);
            }
            if (batch != null) {
                Processing.end(batch.setAttribute(BATCH_SIZE, size), failure);
            }
        }
    }
}

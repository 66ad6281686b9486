package dev.waybill.opentelemetry;

import dev.waybill.InvalidMessageException;
import dev.waybill.Message;
import dev.waybill.PublishOptions;
import io.opentelemetry.api.baggage.propagation.W3CBaggagePropagator;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.context.propagation.TextMapPropagator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Context travels in ordinary headers, which every copy of a message keeps, and where other producers' instrumentation
 * looks for it.
 */
final class Propagation {
    private static final Logger LOG = LoggerFactory.getLogger(Propagation.class);
    private static final TextMapGetter<Map<String, String>> HEADERS = new Headers();
    private static final TextMapGetter<Message<?>> ATTRIBUTES = new Extensions();

    private final TextMapPropagator propagator;

    /** An SDK that is built by hand has no propagators unless it is given some, and its traces would all break here. */
    Propagation(TextMapPropagator configured) {
        propagator = configured.fields().isEmpty()
                ? TextMapPropagator.composite(
                        W3CTraceContextPropagator.getInstance(), W3CBaggagePropagator.getInstance())
                : configured;
    }

    /** What the message carries, and nothing of the thread's. A context that is malformed counts as absent. */
    Context extract(Message<?> message) {
        Map<String, String> headers = message.headers();
        Context context = propagator.extract(Context.root(), headers, HEADERS);
        if (spanOf(context).isValid()) {
            return context;
        }
        // The attributes name where an event began and the headers its last hop, so the headers' baggage still wins.
        return propagator.extract(propagator.extract(Context.root(), message, ATTRIBUTES), headers, HEADERS);
    }

    /** The span that the publisher itself has named in the headers, which is not valid if there is none. */
    SpanContext given(PublishOptions options) {
        return spanOf(propagator.extract(Context.root(), options.headers(), HEADERS));
    }

    /** Adds the context's headers, as far as they fit: telemetry is no reason to refuse a message. */
    PublishOptions inject(Context context, PublishOptions options, boolean replacing) {
        Map<String, String> fields = new LinkedHashMap<>();
        propagator.inject(context, fields, (carrier, name, value) -> fields.put(name, value));
        PublishOptions carrying = options;
        for (Map.Entry<String, String> field : fields.entrySet()) {
            try {
                if (replacing || HEADERS.get(options.headers(), field.getKey()) == null) {
                    carrying = carrying.header(field.getKey(), field.getValue());
                }
            } catch (InvalidMessageException e) {
                LOG.debug("A message goes without its {} header: {}", field.getKey(), e.getMessage());
            }
        }
        return carrying;
    }

    static SpanContext spanOf(Context context) {
        return Span.fromContext(context).getSpanContext();
    }

    private static final class Headers implements TextMapGetter<Map<String, String>> {

        @Override
        @SuppressWarnings("deprecation") // Earlier versions of the API require it.
        public Iterable<String> keys(Map<String, String> headers) {
            return headers.keySet();
        }

        @Override
        public @Nullable String get(@Nullable Map<String, String> headers, String name) {
            String last = null;
            if (headers != null) {
                for (Map.Entry<String, String> header : headers.entrySet()) {
                    if (header.getKey().equalsIgnoreCase(name)) {
                        last = header.getValue().strip();
                    }
                }
            }
            return last;
        }
    }

    private static final class Extensions implements TextMapGetter<Message<?>> {

        @Override
        @SuppressWarnings("deprecation") // Earlier versions of the API require it.
        public Iterable<String> keys(Message<?> message) {
            return List.of();
        }

        @Override
        public @Nullable String get(@Nullable Message<?> message, String name) {
            return message == null
                    ? null
                    : message.attribute(name).map(String::strip).orElse(null);
        }
    }
}

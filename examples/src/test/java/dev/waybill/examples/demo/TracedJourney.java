package dev.waybill.examples.demo;

import static org.awaitility.Awaitility.await;

import dev.waybill.EncodedMessage;
import dev.waybill.Endpoint;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.PublishOptions;
import dev.waybill.RequestOptions;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.opentelemetry.WaybillTelemetry;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.baggage.Baggage;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Sends messages of one trace along each way through a broker, and notes the context that their handlers ran in. */
final class TracedJourney {
    static final Carried SENT = new Carried("0af7651916cd43dd8448eb211c80319c", "a:b", "Åsa, Inc; 100%");

    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final Duration MOMENT = Duration.ofMillis(500);
    private static final Topic<String> PARCELS = Topic.text("parcels");
    private static final Endpoint<String, String> ECHO = Endpoint.of("echo", String.class, String.class);
    private static final SubscribeOptions DEPOT = SubscribeOptions.group("depot")
            .retry(RetryPolicy.attempts(2)
                    .backoff(MOMENT, MOMENT)
                    .withoutJitter()
                    .durable());

    private final Map<String, Carried> arrived = new ConcurrentHashMap<>();

    record Carried(String trace, String state, String tenant) {

        static Carried now() {
            SpanContext span = Span.current().getSpanContext();
            return new Carried(
                    span.getTraceId(),
                    span.getTraceState().get("vendor"),
                    Baggage.current().getEntryValue("tenant"));
        }

        Context asContext() {
            TraceState vendor = TraceState.builder().put("vendor", state).build();
            return Context.root()
                    .with(Span.wrap(SpanContext.create(trace, "b7ad6b7169203331", TraceFlags.getSampled(), vendor)))
                    .with(Baggage.builder().put("tenant", tenant).build());
        }
    }

    private TracedJourney() {}

    /** The contexts, by the way that the message came. */
    static Map<String, Carried> run(String url) {
        try (MessageBroker broker = WaybillTelemetry.install(
                        MessageBroker.builder().url(url), OpenTelemetry.noop())
                .build()) {
            return new TracedJourney().through(broker);
        }
    }

    private Map<String, Carried> through(MessageBroker broker) {
        broker.subscribe(PARCELS, DEPOT, this::handle);
        broker.respond(ECHO, request -> {
            handle(request);
            return "done";
        });
        EncodedMessage stored;
        try (Scope scope = SENT.asContext().makeCurrent()) {
            broker.publish(PARCELS, "published");
            broker.publish(PARCELS, "delayed", PublishOptions.defaults().delay(MOMENT));
            broker.request(ECHO, "requested", RequestOptions.defaults().timeout(PATIENCE));
            stored = broker.encode(PARCELS, "forwarded");
        }
        broker.forward(stored);
        await().atMost(PATIENCE).until(() -> arrived.containsKey("durably retried"));
        await().atMost(PATIENCE)
                .until(() -> broker.deadLetters(PARCELS, "depot").replay() > 0);
        await().atMost(PATIENCE).until(() -> arrived.size() == 6);
        return arrived;
    }

    private void handle(Message<String> message) {
        String way = message.payload();
        if (way.equals("published") && arrived.containsKey(way)) {
            way = message.attempt() == 2 ? "durably retried" : "replayed";
        }
        arrived.put(way, Carried.now());
        if (way.equals("published") || way.equals("durably retried")) {
            throw new IllegalStateException("nobody is home");
        }
    }
}

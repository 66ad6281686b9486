package dev.waybill.opentelemetry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.BrokerBuilder;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.memory.InMemoryBroker;
import io.opentelemetry.api.baggage.Baggage;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.metrics.data.PointData;
import io.opentelemetry.sdk.testing.exporter.InMemoryMetricReader;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;

/** The real SDK, with no propagators of its own, and a broker that reports to it. */
abstract class Observed {
    static final Topic<String> ORDERS = Topic.text("orders");
    static final SubscribeOptions BILLING = SubscribeOptions.group("billing").retry(RetryPolicy.attempts(2));

    /** The trace and the baggage that some code ran in. */
    record Seen(String trace, String tenant) {

        static Seen now() {
            return new Seen(
                    Span.current().getSpanContext().getTraceId(),
                    Baggage.current().getEntryValue("tenant"));
        }
    }

    final InMemorySpanExporter exporter = InMemorySpanExporter.create();
    final InMemoryMetricReader reader = InMemoryMetricReader.create();
    final OpenTelemetrySdk sdk = OpenTelemetrySdk.builder()
            .setTracerProvider(SdkTracerProvider.builder()
                    .addSpanProcessor(SimpleSpanProcessor.create(exporter))
                    .build())
            .setMeterProvider(
                    SdkMeterProvider.builder().registerMetricReader(reader).build())
            .build();
    final List<Seen> seen = new CopyOnWriteArrayList<>();
    private final List<InMemoryBroker> brokers = new ArrayList<>();
    final InMemoryBroker broker = broker(builder -> WaybillTelemetry.install(builder.name("shop"), sdk));

    @AfterEach
    void close() {
        brokers.forEach(InMemoryBroker::close);
        sdk.close();
    }

    final InMemoryBroker broker(Consumer<BrokerBuilder> configure) {
        InMemoryBroker made = InMemoryBroker.create(configure);
        brokers.add(made);
        return made;
    }

    /** Runs in a new trace, as a web request would. */
    Seen checkout(String tenant, Runnable work) {
        Span span = sdk.getTracer("test").spanBuilder("checkout").startSpan();
        Baggage baggage = Baggage.builder().put("tenant", tenant).build();
        try (Scope scope = Context.root().with(span).with(baggage).makeCurrent()) {
            work.run();
            return Seen.now();
        } finally {
            span.end();
        }
    }

    /** Runs everything, through its retries and delays. */
    void settle() {
        broker.advance(Duration.ofMinutes(5));
    }

    List<SpanData> spans(String name) {
        return exporter.getFinishedSpanItems().stream()
                .filter(span -> span.getName().equals(name))
                .toList();
    }

    SpanData span(String name) {
        List<SpanData> all = spans(name);
        assertThat(all).as(name).hasSize(1);
        return all.get(0);
    }

    List<PointData> points(String metric) {
        return reader.collectAllMetrics().stream()
                .filter(data -> data.getName().equals(metric))
                .<PointData>flatMap(data -> data.getData().getPoints().stream())
                .toList();
    }

    static Map<String, Object> byName(Attributes attributes) {
        Map<String, Object> map = new HashMap<>();
        attributes.forEach((key, value) -> map.put(key.getKey(), value));
        return map;
    }
}

package dev.waybill.opentelemetry;

import dev.waybill.BrokerBuilder;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.trace.Tracer;
import java.time.Duration;

/** Reports what a broker does to OpenTelemetry, by the semantic conventions for messaging. */
public final class WaybillTelemetry {
    private static final String SCOPE = "dev.waybill";

    private WaybillTelemetry() {}

    /**
     * Gives the builder's broker spans and metrics, carries trace context and baggage in its messages' headers, and
     * puts {@code messageId} and {@code correlationId} in the SLF4J MDC of its handlers and responders. Call it once,
     * before adding the behaviours that the spans should cover. All of it ends when the broker closes.
     *
     * @param openTelemetry its propagators are used, or those of the W3C if it has none
     * @return the same builder
     */
    public static BrokerBuilder install(BrokerBuilder builder, OpenTelemetry openTelemetry) {
        return install(builder, openTelemetry, new LagPoller.Pace(Duration.ofSeconds(15), Duration.ofMinutes(1)));
    }

    static BrokerBuilder install(BrokerBuilder builder, OpenTelemetry openTelemetry, LagPoller.Pace pace) {
        Tracer tracer = openTelemetry.getTracer(SCOPE);
        Meter meter = openTelemetry.getMeter(SCOPE);
        Propagation propagation = new Propagation(openTelemetry.getPropagators().getTextMapPropagator());
        Labels labels = new Labels();
        return builder.observer(new Counters(meter, labels))
                .egressFactory(broker -> {
                    labels.identify(broker); // Egress factories run first, before anything can be sent or handled.
                    Gauges.start(broker, meter, labels, pace);
                    return new Sending(tracer, meter, labels, propagation);
                })
                .ingress(new Processing(tracer, meter, labels, propagation));
    }
}

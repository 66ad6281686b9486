package dev.waybill.opentelemetry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Batching;
import dev.waybill.Endpoint;
import dev.waybill.PermanentFailureException;
import dev.waybill.PublishOptions;
import dev.waybill.RequestOptions;
import dev.waybill.memory.InMemoryBroker;
import io.opentelemetry.api.OpenTelemetry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;

class LogContextTest extends Observed {
    private final List<String> logged = new CopyOnWriteArrayList<>();

    @Test
    void aHandlerHasTheIdsAndWhatWasThereComesBackEvenAfterAFailure() {
        InMemoryBroker wrapped = broker(builder -> WaybillTelemetry.install(
                builder.ingress((message, chain) -> {
                    try (var outer = MDC.putCloseable("correlationId", "outer")) {
                        try {
                            chain.proceed();
                        } finally {
                            log();
                        }
                    }
                }),
                OpenTelemetry.noop()));
        wrapped.subscribe(ORDERS, BILLING, message -> {
            log();
            throw new PermanentFailureException("no price");
        });
        wrapped.publish(ORDERS, "o", PublishOptions.defaults().id("m\n1").correlationId("flow"));
        wrapped.drain();

        assertThat(logged).containsExactly("m\\u000a1 flow", "null outer");
    }

    @Test
    void aResponderHasThem() {
        Endpoint<String, String> quotes = Endpoint.of("quotes", String.class, String.class);
        broker.respond(quotes, request -> request.id().equals(MDC.get("messageId")) + " " + MDC.get("correlationId"));

        assertThat(broker.request(quotes, "tea", RequestOptions.defaults().correlationId("flow")))
                .isEqualTo("true flow");
    }

    @Test
    void aBatchOfSeveralHasNone() {
        List.of("1", "2", "3")
                .forEach(id ->
                        broker.publish(ORDERS, "o", PublishOptions.defaults().id(id)));
        broker.subscribeBatch(ORDERS, BILLING.concurrency(1), new Batching(2, Duration.ofSeconds(1)), batch -> log());
        settle();

        assertThat(logged).containsExactly("null null", "3 3");
    }

    private void log() {
        logged.add(MDC.get("messageId") + " " + MDC.get("correlationId"));
    }
}

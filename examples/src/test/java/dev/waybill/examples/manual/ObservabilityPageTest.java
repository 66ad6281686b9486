package dev.waybill.examples.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.MessageBroker;
import dev.waybill.Topic;
import dev.waybill.opentelemetry.WaybillTelemetry;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.sdk.testing.junit5.OpenTelemetryExtension;
import io.opentelemetry.sdk.trace.data.SpanData;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ObservabilityPageTest {
    @RegisterExtension
    static final OpenTelemetryExtension SDK = OpenTelemetryExtension.create();

    @Test
    void installs() {
        OpenTelemetry openTelemetry = SDK.getOpenTelemetry();
        String url = "memory://";
        // snippet: observability-install
        MessageBroker broker = WaybillTelemetry.install(MessageBroker.builder(), openTelemetry)
                .url(url)
                .name("billing")
                .build();
        // end snippet
        try (broker) {
            broker.subscribe(Topic.text("orders"), "billing", message -> {});
            broker.publish(Topic.text("orders"), "o-1");
            await().atMost(Duration.ofSeconds(30)).until(() -> SDK.getSpans().size() == 2);
        }
        assertThat(SDK.getSpans())
                .extracting(SpanData::getName)
                .containsExactlyInAnyOrder("send orders", "process orders");
    }
}

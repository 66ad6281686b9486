package dev.waybill.opentelemetry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.Batching;
import dev.waybill.Message;
import dev.waybill.PublishException;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import dev.waybill.Topic;
import dev.waybill.TryLaterException;
import dev.waybill.memory.InMemoryBroker;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.sdk.trace.data.LinkData;
import io.opentelemetry.sdk.trace.data.SpanData;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpansTest extends Observed {
    private static final Topic<String> INVOICES = Topic.text("invoices");

    @Test
    void aMessageHasAProducerAndAConsumerSpan() {
        Topic<String> keyed = ORDERS.keyedBy(order -> "a secret");
        broker.subscribe(keyed, BILLING, message -> {});
        Receipt receipt = broker.publish(keyed, "o", PublishOptions.defaults().correlationId("flow"));
        broker.drain();

        Map<String, Object> shared = Map.of(
                "messaging.system", "memory",
                "messaging.client.id", "shop",
                "messaging.destination.name", "orders",
                "messaging.destination.partition.id",
                        "" + receipt.position().orElseThrow().partition(),
                "messaging.message.id", receipt.id(),
                "messaging.message.conversation_id", "flow");
        SpanData send = span("send orders");
        assertThat(send.getKind()).isEqualTo(SpanKind.PRODUCER);
        assertThat(byName(send.getAttributes()))
                .containsAllEntriesOf(shared)
                .containsEntry("messaging.operation.name", "send")
                .containsEntry("messaging.operation.type", "send")
                .hasSize(8);
        SpanData process = span("process orders");
        assertThat(process.getKind()).isEqualTo(SpanKind.CONSUMER);
        assertThat(process.getParentSpanId()).isEqualTo(send.getSpanId());
        assertThat(links(process)).containsExactly(send.getSpanId());
        assertThat(byName(process.getAttributes()))
                .containsAllEntriesOf(shared)
                .containsEntry("messaging.operation.name", "process")
                .containsEntry("messaging.operation.type", "process")
                .containsEntry("messaging.consumer.group.name", "billing")
                .containsEntry("waybill.attempt", 1L)
                .hasSize(10);
    }

    @ParameterizedTest
    @CsvSource({"Kafka,kafka", "RabbitMQ,rabbitmq", "Pub/Sub,gcp_pubsub", "Service Bus,servicebus", "NATS,nats"})
    void brokersHaveTheirRegisteredNames(String brokerName, String system) {
        assertThat(Conventions.system(brokerName)).isEqualTo(system);
    }

    @Test
    void aFailedSendIsAnErrorAndStillThrowsWhatItWould() {
        broker.failNextPublish(ORDERS);
        assertThatThrownBy(() -> broker.publish(ORDERS, "o")).isInstanceOf(PublishException.class);

        assertThat(span("send orders").getStatus().getStatusCode()).isEqualTo(StatusCode.ERROR);
        assertThat(byName(span("send orders").getAttributes()))
                .containsEntry("error.type", "dev.waybill.PublishException");
    }

    @Test
    void aBehaviourThatRefusesEndsTheSpan() {
        InMemoryBroker strict =
                broker(builder -> WaybillTelemetry.install(builder, sdk).egress((message, chain) -> {
                    throw new IllegalArgumentException("no tenant");
                }));
        assertThatThrownBy(() -> strict.publish(ORDERS, "o")).hasMessageContaining("no tenant");

        assertThat(span("send orders").getStatus().getDescription()).isEqualTo("no tenant");
    }

    @Test
    void aFailedAttemptIsAnErrorAndTryingLaterIsNot() {
        AtomicInteger calls = new AtomicInteger();
        broker.subscribe(ORDERS, BILLING, message -> {
            switch (calls.incrementAndGet()) {
                case 1 -> throw new TryLaterException(Duration.ofSeconds(1));
                case 2 -> throw new IllegalStateException("busy");
                default -> {}
            }
        });
        broker.publish(ORDERS, "o");
        settle();

        List<SpanData> attempts = spans("process orders");
        assertThat(attempts)
                .extracting(span -> span.getStatus().getStatusCode())
                .containsExactly(StatusCode.UNSET, StatusCode.ERROR, StatusCode.UNSET);
        assertThat(attempts).extracting(span -> span.getEvents().size()).containsExactly(0, 1, 0);
        assertThat(byName(attempts.get(0).getAttributes())).containsEntry("waybill.try_later", true);
        assertThat(byName(attempts.get(2).getAttributes())).containsEntry("waybill.attempt", 2L);
    }

    @Test
    void aBatchRunsInASpanOfItsOwnThatIsLinkedWithEveryMessage() {
        List<Seen> origins = Stream.of("a", "b", "c")
                .map(tenant -> checkout(tenant, () -> broker.publish(ORDERS, tenant)))
                .toList();
        broker.subscribeBatch(ORDERS, BILLING, new Batching(3, Duration.ofSeconds(1)), batch -> {
            seen.add(Seen.now());
            for (Message<String> order : batch) {
                broker.publish(INVOICES, "i", PublishOptions.defaults().causedBy(order));
            }
        });
        settle();

        SpanData batch = batchSpan();
        assertThat(seen).containsExactly(new Seen(batch.getTraceId(), null));
        assertThat(byName(batch.getAttributes())).containsEntry("messaging.batch.message_count", 3L);
        assertThat(links(batch))
                .isEqualTo(
                        spans("send orders").stream().map(SpanData::getSpanId).toList());
        assertThat(spans("process orders"))
                .filteredOn(span -> span.getParentSpanContext().isValid())
                .allMatch(span -> links(span).contains(batch.getSpanId()))
                .extracting(SpanData::getTraceId)
                .containsExactlyInAnyOrderElementsOf(
                        origins.stream().map(Seen::trace).toList());

        seen.clear();
        broker.subscribe(INVOICES, BILLING, message -> seen.add(Seen.now()));
        broker.drain();
        assertThat(seen).containsExactlyInAnyOrderElementsOf(origins);
    }

    @Test
    void theLargestBatchFitsOnTheStackAndItsFailureIsRecordedOnce() {
        broker.publishAll(ORDERS, Stream.generate(() -> "o").limit(1_000).toList());
        AtomicInteger calls = new AtomicInteger();
        broker.subscribeBatch(ORDERS, BILLING, new Batching(1_000, Duration.ofSeconds(1)), batch -> {
            if (calls.incrementAndGet() == 1) {
                throw new IllegalStateException("busy");
            }
        });
        settle();

        assertThat(spans("process orders"))
                .filteredOn(span -> !span.getEvents().isEmpty())
                .singleElement()
                .satisfies(span -> assertThat(byName(span.getAttributes()))
                        .containsEntry("error.type", "java.lang.IllegalStateException")
                        .containsKey("messaging.batch.message_count"));
        assertThat(broker.admin().lag("orders", "billing").total()).hasValue(0);
    }

    private SpanData batchSpan() {
        return spans("process orders").stream()
                .filter(span -> !span.getParentSpanContext().isValid())
                .findFirst()
                .orElseThrow();
    }

    private static List<String> links(SpanData span) {
        return span.getLinks().stream()
                .map(LinkData::getSpanContext)
                .map(SpanContext::getSpanId)
                .toList();
    }
}

package dev.waybill.opentelemetry;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Batching;
import dev.waybill.CircuitBreaker;
import dev.waybill.Expiry;
import dev.waybill.PermanentFailureException;
import dev.waybill.PublishOptions;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.TryLaterException;
import dev.waybill.memory.InMemoryBroker;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.sdk.metrics.data.HistogramPointData;
import io.opentelemetry.sdk.metrics.data.LongPointData;
import io.opentelemetry.sdk.metrics.data.MetricData;
import io.opentelemetry.sdk.metrics.data.PointData;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class MetricsTest extends Observed {
    private static final String BUSY = "java.lang.IllegalStateException";
    private static final String ERROR = "error.type";
    private static final String DESTINATION = "messaging.destination.name";

    @Test
    void countsAttemptsRetriesAndDeadLetters() {
        broker.subscribe(ORDERS, BILLING, message -> {
            if (message.payload().equals("bad")) {
                throw new IllegalStateException("busy");
            }
        });
        broker.publish(ORDERS, "good");
        broker.publish(ORDERS, "bad");
        broker.encode(ORDERS, "not sent");
        settle();

        assertThat(by("messaging.operation.name", "messaging.client.sent.messages"))
                .isEqualTo(Map.of("send", 2L));
        assertThat(by("messaging.operation.name", "messaging.client.operation.duration"))
                .isEqualTo(Map.of("send", 2L, "create", 1L));
        assertThat(by(ERROR, "messaging.client.consumed.messages")).isEqualTo(Map.of("", 1L, BUSY, 2L));
        assertThat(by(ERROR, "messaging.process.duration")).isEqualTo(Map.of("", 1L, BUSY, 2L));
        assertThat(by(ERROR, "waybill.retries")).isEqualTo(Map.of(BUSY, 1L));
        assertThat(by("messaging.consumer.group.name", "waybill.dead_letters")).isEqualTo(Map.of("billing", 1L));
        assertThat(reader.collectAllMetrics())
                .filteredOn(metric -> metric.getName().endsWith(".duration"))
                .extracting(MetricData::getUnit)
                .containsExactly("s", "s");
    }

    @Test
    void whatABatchMarkedDoneSucceededThoughTheBatchThrew() {
        broker.publishAll(ORDERS, List.of("done", "bad"));
        broker.subscribeBatch(ORDERS, BILLING, new Batching(2, ofSeconds(1)), batch -> {
            if (batch.size() == 2) {
                batch.markDone(batch.messages().get(0));
                throw new IllegalStateException("busy");
            }
        });
        settle();

        assertThat(by(ERROR, "messaging.client.consumed.messages")).isEqualTo(Map.of("", 2L, BUSY, 1L));
    }

    @Test
    void anAttemptThatFailsAfterItsHandlerReturnedIsAFailure() {
        InMemoryBroker committing = broker(builder -> WaybillTelemetry.install(
                builder.ingress((message, chain) -> {
                    chain.proceed();
                    throw new PermanentFailureException("the commit failed");
                }),
                sdk));
        committing.subscribe(ORDERS, BILLING, message -> {});
        committing.publish(ORDERS, "o");
        committing.drain();

        assertThat(by(ERROR, "messaging.client.consumed.messages")).isEqualTo(Map.of("_OTHER", 1L));
        assertThat(span("process orders").getStatus().getStatusCode()).isEqualTo(StatusCode.ERROR);
    }

    @Test
    void tryingLaterIsNoAttempt() {
        AtomicBoolean first = new AtomicBoolean(true);
        broker.subscribe(ORDERS, BILLING, message -> {
            if (first.getAndSet(false)) {
                throw new TryLaterException(ofSeconds(1));
            }
        });
        broker.publish(ORDERS, "o");
        settle();

        assertThat(by(ERROR, "messaging.client.consumed.messages")).isEqualTo(Map.of("", 1L));
        assertThat(by(ERROR, "waybill.retries")).isEmpty();
    }

    @Test
    void countsWhatIsDroppedOrLost() {
        broker.publish(ORDERS, "stale", PublishOptions.defaults().ttl(ofSeconds(1)));
        broker.publish(ORDERS, "bad");
        broker.advance(ofSeconds(2));
        broker.subscribe(ORDERS, BILLING.expiry(Expiry.defaults().dropping()).withoutDeadLetters(), message -> {
            throw new IllegalStateException("busy");
        });
        settle();

        assertThat(by(DESTINATION, "waybill.expired")).isEqualTo(Map.of("orders", 1L));
        assertThat(by(ERROR, "waybill.losses")).isEqualTo(Map.of(BUSY, 1L));
    }

    @Test
    void showsACircuitOpenAndClose() {
        AtomicBoolean down = new AtomicBoolean(true);
        SubscribeOptions guarded =
                BILLING.circuitBreaker(CircuitBreaker.opensAt(1, 1).halfOpenSuccesses(1));
        broker.subscribe(ORDERS, guarded, message -> {
            if (down.get()) {
                throw new IllegalStateException("down");
            }
        });
        broker.publish(ORDERS, "o");
        broker.drain();
        assertThat(by("waybill.circuit.state", "waybill.circuit.count"))
                .isEqualTo(Map.of("open", 1L, "half_open", 0L, "closed", 0L));

        down.set(false);
        settle();
        assertThat(by("waybill.circuit.state", "waybill.circuit.count"))
                .isEqualTo(Map.of("open", 0L, "half_open", 0L, "closed", 1L));
        assertThat(by("waybill.circuit.state", "waybill.circuit.changes"))
                .isEqualTo(Map.of("open", 1L, "half_open", 1L, "closed", 1L));
    }

    @Test
    void aTopicForEachTenantMakesNoMoreThanSoManySeries() {
        for (int i = 0; i < Labels.MOST + 30; i++) {
            broker.publish(Topic.text("tenant-" + i), "o");
        }

        assertThat(by(DESTINATION, "messaging.client.sent.messages"))
                .hasSize(Labels.MOST + 1)
                .containsEntry("tenant-0", 1L)
                .containsEntry("_OTHER", 30L);
        assertThat(byName(spans("send _OTHER").get(0).getAttributes()))
                .containsEntry(DESTINATION, "tenant-" + Labels.MOST);
    }

    /** A metric's values or counts, by one attribute. */
    private Map<Object, Long> by(String attribute, String metric) {
        Map<Object, Long> sums = new HashMap<>();
        for (PointData point : points(metric)) {
            sums.merge(
                    byName(point.getAttributes()).getOrDefault(attribute, ""),
                    point instanceof HistogramPointData times ? times.getCount() : ((LongPointData) point).getValue(),
                    Long::sum);
        }
        return sums;
    }
}

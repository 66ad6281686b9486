package dev.waybill.events;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.Circuit;
import dev.waybill.CircuitBreaker;
import dev.waybill.Compression;
import dev.waybill.ConfigurationException;
import dev.waybill.Deduplication;
import dev.waybill.DeduplicationStore;
import dev.waybill.MessageExpiredException;
import dev.waybill.PublishOptions;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** What the broker offers for messages, used on events. */
class FeaturesTest extends Shop {
    private static final Cancelled CANCELLATION = new Cancelled("o-1", "c-7");

    @Test
    void aDelayedEventKeepsItsEnvelope() {
        EventType<Placed> placed = PLACED.aggregate(Placed::id, order -> 4);
        events.group(BILLING).on(placed, handled::add).start();
        events.publish(placed, ORDER, PublishOptions.defaults().delay(ofMinutes(10)));
        broker.advance(ofMinutes(10).minusSeconds(1));
        assertThat(handled).isEmpty();

        broker.advance(ofSeconds(3));
        assertThat(payloads()).containsExactly(ORDER);
        assertThat(handled.get(0).aggregateVersion()).hasValue(4);
    }

    @Test
    void anExpiredEventReachesNoHandler() {
        broker.admin().declare(PLACED.topic(), "billing");
        events.publish(PLACED, ORDER, PublishOptions.defaults().ttl(ofSeconds(5)));
        events.publish(CANCELLED, CANCELLATION);
        broker.advance(ofSeconds(6));
        events.group(BILLING)
                .on(PLACED, handled::add)
                .on(CANCELLED, handled::add)
                .start();
        broker.drain();

        assertThat(payloads()).containsExactly(CANCELLATION);
        assertThat(givenUp).singleElement().isInstanceOf(MessageExpiredException.class);
    }

    @Test
    void aDurableRetryOutlivesItsSubscription() {
        SubscribeOptions durable = BILLING.retry(RetryPolicy.attempts(3)
                .backoff(ofMinutes(1), ofMinutes(1))
                .withoutJitter()
                .durable()
                .allowingReordering());
        EventSubscription failing = events.group(durable)
                .on(PLACED, event -> {
                    throw new IllegalStateException("busy");
                })
                .start();
        events.publish(PLACED, ORDER);
        broker.drain();
        failing.close();
        events.group(durable).on(PLACED, handled::add).start();
        settle();

        assertThat(payloads()).containsExactly(ORDER);
        assertThat(handled.get(0).attempt()).isEqualTo(2);
    }

    @Test
    void anOpenCircuitHoldsEventsAndARejectionDoesNotOpenIt() {
        AtomicBoolean down = new AtomicBoolean(true);
        EventSubscription billing = events.group(BILLING.circuitBreaker(CircuitBreaker.opensAt(1, 1)))
                .on(PLACED, event -> {
                    if (down.get()) {
                        throw new IllegalStateException("down");
                    }
                    handled.add(event);
                })
                .start();
        events.publish(CANCELLED, CANCELLATION);
        broker.drain();
        assertThat(billing.subscriptions().get(0).circuits())
                .extracting(Circuit::state)
                .containsExactly(Circuit.State.CLOSED);

        events.publish(PLACED, ORDER);
        broker.advance(ofSeconds(10));
        assertThat(billing.subscriptions().get(0).circuits())
                .extracting(Circuit::state)
                .containsExactly(Circuit.State.OPEN);

        settle();
        down.set(false);
        settle();
        assertThat(payloads()).containsExactly(ORDER);
        assertThat(givenUp).singleElement().isInstanceOf(IntegrationEventRejectedException.class);
    }

    @Test
    void aCopyIsHandledOnce() {
        events.group(BILLING.behavior(Deduplication.over(DeduplicationStore.inMemory(10))))
                .on(PLACED, handled::add)
                .start();
        events.publish(PLACED, ORDER, PublishOptions.defaults().id("once"));
        events.publish(PLACED, ORDER, PublishOptions.defaults().id("once"));
        settle();

        assertThat(payloads()).containsExactly(ORDER);
    }

    @Test
    void aTransactionStoresAllOfItsEventsOrNone() {
        events.group(BILLING).on(PLACED, handled::add).on(NOTED, handled::add).start();
        assertThatThrownBy(() -> broker.transaction(transaction -> {
                    events.publish(transaction, NOTED, "never");
                    throw new IllegalStateException("changed my mind");
                }))
                .hasMessage("changed my mind");
        broker.transaction(transaction -> {
            events.publish(transaction, PLACED, ORDER);
            events.publish(
                    transaction, NOTED, "placed", PublishOptions.defaults().id("n-1"));
        });
        broker.drain();

        assertThat(payloads()).containsExactlyInAnyOrder(ORDER, "placed");
        assertThat(handled).extracting(IntegrationEvent::id).contains("n-1");
    }

    @Test
    void compressionIsTheTopicDescriptors() {
        assertThat(PLACED.compression(Compression.ZSTD).partitions(2).topic().compression())
                .hasValue(Compression.ZSTD);
    }

    @Test
    void aPatternReadsTheTypesFromEveryMatchingTopic() {
        events.publish(placedOn("orders.eu"), ORDER);
        events.group(BILLING).matching("orders\\..*").on(PLACED, handled::add).start();
        events.publish(placedOn("orders.us").keyedBy(Placed::customer), ORDER);
        events.publish(PLACED, ORDER);
        broker.publish(placedOn("orders.eu").topic(), ORDER);
        settle();

        assertThat(handled).extracting(IntegrationEvent::topic).containsExactlyInAnyOrder("orders.eu", "orders.us");
        assertThat(givenUp).singleElement().isInstanceOfSatisfying(IntegrationEventRejectedException.class, e -> {
            assertThat(e.topic()).isEqualTo("orders.eu");
            assertThat(e).hasMessageContaining("untyped");
        });
    }

    @Test
    void aPatternAndATopicThatItMatchesAreRivals() {
        events.group("a").matching("ord.*").on(PLACED, handled::add).start();
        events.group("b").on(PLACED, handled::add).start();

        assertThatThrownBy(events.group("a").on(CANCELLED, handled::add)::start)
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("ord.*");
        assertThatThrownBy(events.group("b").matching("ord.*").on(CANCELLED, handled::add)::start)
                .hasMessageContaining("already handles");
        events.group("b").matching("notes.*").on(NOTED, handled::add).start();
        assertThatThrownBy(() -> events.group("c").matching("*.orders")).hasMessageContaining("regular expression");
    }

    private static EventType<Placed> placedOn(String topic) {
        return EventType.of("order.placed", 3, Placed.class).on(topic);
    }
}

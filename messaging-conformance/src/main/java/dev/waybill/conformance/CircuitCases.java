package dev.waybill.conformance;

import static dev.waybill.Circuit.State.CLOSED;
import static dev.waybill.Circuit.State.HALF_OPEN;
import static dev.waybill.Circuit.State.OPEN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Circuit;
import dev.waybill.CircuitBreaker;
import dev.waybill.MessageBroker;
import dev.waybill.RetryPolicy;
import dev.waybill.Subscription;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** While a dependency is down, a circuit breaker has messages wait instead of failing. */
interface CircuitCases {
    @Test
    default void circuitRidesOutAnOutageWithNothingDeadLettered(Rig rig) {
        MessageBroker broker = rig.connect();
        Feed feed = new Feed(rig, rig.keyedTopic().partitions(1));
        Group group = rig.group(feed);
        CircuitBreaker breaker = CircuitBreaker.opensAt(2, 4).recoveryTime(Duration.ofMillis(50));
        AtomicBoolean down = new AtomicBoolean(true);
        Subscription subscription =
                group.join(broker, group.options().retry(RetryCases.quickly(3)).circuitBreaker(breaker), message -> {
                    if (down.get()) {
                        throw new IOException("Down.");
                    }
                });
        Queue<Circuit> changes = rig.heard(broker).circuits;

        feed.publish(broker, 2, 5);
        rig.await("more trials have failed than the messages have attempts", () -> changes.size() > 14);
        down.set(false);

        group.awaitAll().assertFaultless();
        assertThat(rig.heard(broker).deadLetters).isEmpty();
        rig.eventually(() -> assertThat(changes)
                .extracting(Circuit::state)
                .startsWith(OPEN, HALF_OPEN, OPEN)
                .endsWith(HALF_OPEN, CLOSED));
        assertThat(subscription.circuits())
                .containsExactly(new Circuit(feed.topic().name(), Optional.of(group.name()), 0, CLOSED));
    }

    @Test
    default void openCircuitStartsNoHandlerAndClosingHandsItsMessagesBack(Rig rig) {
        MessageBroker broker = rig.connect();
        Feed feed = new Feed(rig, rig.keyedTopic().partitions(1));
        Group group = rig.group(feed);
        CircuitBreaker breaker = CircuitBreaker.opensAt(1, 1).recoveryTime(Duration.ofHours(1));
        Subscription subscription = group.join(
                broker, group.options().retry(RetryPolicy.attempts(1)).circuitBreaker(breaker), message -> {
                    throw new IOException("Down.");
                });

        feed.publish(broker, "first");
        rig.eventually(() ->
                assertThat(subscription.circuits()).extracting(Circuit::state).containsExactly(OPEN));
        feed.publish(broker, 4, 2);
        rig.tap(broker).intake(feed.topic()).awaitQuiet(rig);
        subscription.close();

        assertThat(group.started()).containsExactly(new Item("first", 0));
        group.join(broker);
        group.awaitAll().assertFaultless();
    }
}

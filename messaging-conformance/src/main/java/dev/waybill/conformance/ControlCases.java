package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.ConfigurationException;
import dev.waybill.MessageBroker;
import dev.waybill.Subscription;
import dev.waybill.Subscription.Status;
import org.junit.jupiter.api.Test;

/** Pausing, resuming and stopping subscriptions. */
interface ControlCases {
    @Test
    default void pauseStartsNoHandlerUntilResume(Rig rig) {
        MessageBroker broker = rig.connect();
        Feed feed = rig.feed();
        Group group = rig.group(feed).declare(broker);
        Group witness = rig.group(feed);
        witness.join(broker);
        feed.publish(broker, 1, 10);
        Gate gate = rig.gate();
        Subscription subscription = group.join(broker, message -> gate.pass());
        gate.awaitArrivals(1);

        broker.pause(group.name());
        gate.open();
        group.awaitHandled(new Item("k0", 0));
        feed.publish(broker, 8, 2);
        witness.awaitAll();
        rig.tap(broker).intake(feed.topic()).awaitQuiet(rig);

        assertThat(group.started()).containsExactly(new Item("k0", 0));
        assertThat(subscription.status()).isEqualTo(Status.PAUSED);
        assertThat(broker.health().problems()).isEmpty();
        broker.resume(group.name());
        assertThat(subscription.status()).isEqualTo(Status.RUNNING);
        group.awaitAll().assertFaultless();
    }

    @Test
    default void pausedInstanceClosesAndHandsEverythingBack(Rig rig) {
        MessageBroker broker = rig.connect();
        Feed feed = rig.feed();
        Group group = rig.group(feed);
        Subscription paused = group.join(broker);
        paused.pause();
        feed.publish(broker, 8, 5);
        MessageBroker other = rig.connect();
        group.join(other);

        paused.close();

        group.awaitAll().assertFaultless();
        assertThat(group.hasRunOn(broker))
                .as("the paused instance ran a handler")
                .isFalse();
    }

    @Test
    default void stopEndsOneGroupAndTheBrokerKeepsItsMessages(Rig rig) {
        MessageBroker broker = rig.connect();
        Feed feed = rig.feed();
        Group group = rig.group(feed);
        Group witness = rig.group(feed);
        Subscription stopped = group.join(broker);
        Subscription running = witness.join(broker);
        feed.publish(broker, 4, 2);
        group.awaitAll();

        broker.stop(group.name());
        feed.publish(broker, 4, 2);
        witness.awaitAll();

        assertThat(group.runs()).hasSize(8);
        assertThat(stopped.status()).isEqualTo(Status.CLOSED);
        assertThat(broker.subscriptions()).containsExactly(running);
        assertThatThrownBy(() -> broker.pause(group.name()))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(group.name());
        group.join(broker);
        group.awaitAll().assertFaultless();
    }
}

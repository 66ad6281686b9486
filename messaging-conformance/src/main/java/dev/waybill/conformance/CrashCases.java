package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.DeadLetter;
import dev.waybill.MessageBroker;
import dev.waybill.Receipt;
import dev.waybill.spi.Strikes;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** What survives the death of an instance. */
interface CrashCases {
    @Test
    default void unfinishedMessageOutlivesACrashThoughLaterOnesWereSettled(Rig rig) {
        MessageBroker doomed = rig.connect();
        Feed feed = new Feed(rig, rig.keyedTopic().partitions(1));
        Group group = rig.group(feed);
        Gate gate = rig.gate();
        group.join(doomed, message -> {
            if (message.payload().key().equals("stuck")) {
                gate.pass();
            }
        });
        Receipt stuck = feed.publish(doomed, "stuck");
        gate.awaitArrivals(1);

        rig.tap(doomed).intake(feed.topic()).awaitAcked(rig, feed.publish(doomed, "later"));
        assertThat(rig.tap(doomed).intake(feed.topic()).ackedIds()).doesNotContain(stuck.id());
        group.crash(doomed);

        group.join(rig.connect());
        group.awaitAll().assertOrderly();
    }

    @Test
    default void afterACrashKeysReplayInOrder(Rig rig) {
        MessageBroker doomed = rig.connect();
        MessageBroker survivor = rig.connect();
        Feed feed = rig.feed();
        Group group = rig.group(feed);
        Gate gate = rig.gate();
        group.join(doomed, message -> {
            // Keys stop at different depths, so finished and unfinished messages lie mixed in each partition.
            if (message.payload().number()
                    == 5 + Math.floorMod(message.payload().key().hashCode(), 20)) {
                gate.pass();
            }
        });
        feed.publish(survivor, 40, 30);
        gate.awaitArrivals(20);

        group.crash(doomed);
        group.join(survivor);

        group.awaitAllAndMarkers(survivor).assertOrderly();
    }

    @Test
    @Order(1)
    default void messageThatKeepsKillingItsProcessIsDeadLetteredWithoutItsNeighbours(Rig rig) {
        MessageBroker operator = rig.connect();
        Assumptions.assumeTrue(operator.unwrap(Strikes.class).isPresent(), "The broker keeps no strikes.");
        Feed feed = new Feed(rig, rig.keyedTopic().partitions(1));
        Group group = rig.group(feed).declare(operator);
        feed.publish(operator, "before");
        Item poison = feed.next("poisoned");
        Receipt receipt = operator.publish(feed.topic(), poison);
        feed.publish(operator, List.of("poisoned", "after", "last"));

        int deaths = 0;
        while (diesOf(poison, rig, group)) {
            assertThat(++deaths).as("deaths").isLessThan(15);
        }

        assertThat(group.awaitAll().disorder()).isEmpty();
        assertThat(Letters.read(operator.deadLetters(feed.topic(), group.name())))
                .extracting(DeadLetter::id)
                .containsExactly(receipt.id());
    }

    /** Starts an instance, and waits until it has either died or written a dead letter. */
    private static boolean diesOf(Item poison, Rig rig, Group group) {
        MessageBroker broker = rig.connect();
        Gate subscribed = rig.gate();
        AtomicBoolean died = new AtomicBoolean();
        group.join(broker, message -> {
            subscribed.pass();
            if (message.payload().equals(poison)) {
                group.crash(broker);
                died.set(true);
            } else {
                Thread.sleep(100); // Slow enough to be running at each death, unless it runs alone.
            }
        });
        subscribed.open();
        rig.await(
                "the instance dies or gives up",
                () -> died.get() || !rig.heard(broker).deadLetters.isEmpty());
        return died.get();
    }
}

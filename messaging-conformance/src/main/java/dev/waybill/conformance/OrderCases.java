package dev.waybill.conformance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.MessageBroker;
import dev.waybill.Topic;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Promise 5: one key, one at a time, in publish order, across retries and instances. */
interface OrderCases {
    @Test
    default void keyWaitsForItsSlowMessageWhileOthersMove(Rig rig) {
        MessageBroker broker = rig.connect();
        Feed feed = new Feed(rig, rig.keyedTopic().partitions(1));
        Group group = rig.group(feed);
        Gate gate = rig.gate();
        Item slow = new Item("slow", 0);
        group.join(broker, message -> {
            if (message.payload().equals(slow)) {
                gate.pass();
            }
        });

        feed.publish(broker, "slow");
        feed.publish(broker, "slow");
        feed.publish(broker, 10, 10);
        gate.awaitArrivals(1);
        group.awaitHandled(new Item("k9", 9));
        gate.open();

        group.awaitAll().assertFaultless();
    }

    @Test
    default void keysStayInOrderAcrossRetries(Rig rig) {
        MessageBroker broker = rig.connect();
        Feed feed = rig.feed();
        Group group = rig.group(feed).declare(broker);
        feed.publish(broker, 30, 20);

        group.join(broker, group.options().retry(RetryCases.quickly(3)), message -> {
            if (message.attempt() <= message.payload().number() % 3) {
                throw new IOException("Not yet.");
            }
        });

        group.awaitAllAndMarkers(broker).assertFaultless();
    }

    @Test
    default void keysRunInParallelFarBeyondThePartitionsUpToTheConcurrency(Rig rig) {
        MessageBroker broker = rig.connect();
        Feed feed = new Feed(rig, rig.keyedTopic().partitions(2));
        Group group = rig.group(feed);
        Gate gate = rig.gate();
        group.join(broker, message -> gate.pass());
        int concurrency = group.options().concurrency();

        feed.publish(broker, 2 * concurrency, 1);
        gate.awaitArrivals(concurrency);
        rig.tap(broker).intake(feed.topic()).awaitQuiet(rig);
        assertThat(gate.arrivals()).isEqualTo(concurrency);
        gate.open();

        group.awaitAll().assertFaultless();
    }

    @Test
    default void unkeyedMessagesRunInParallel(Rig rig) {
        MessageBroker broker = rig.connect();
        Feed feed = new Feed(rig, Topic.of(rig.name("topic"), Item.class).partitions(1));
        Group group = rig.group(feed);
        Gate gate = rig.gate();
        group.join(broker, message -> {
            if (message.payload().key().equals("k0")) {
                gate.pass();
            }
        });
        // An engine that has come to expect fast handlers must not queue others behind a slow one.
        IntStream.range(0, 20).forEach(i -> feed.publish(broker, "fast"));
        group.awaitAll();

        feed.publish(broker, 1, 32);
        gate.awaitArrivals(32);
        gate.open();

        assertThat(group.awaitAll().repeats()).isEmpty();
    }

    @Test
    default void keyKeepsItsOrderAcrossPublishers(Rig rig) {
        List<MessageBroker> publishers = List.of(rig.connect(), rig.connect());
        Feed feed = rig.feed();
        Group group = rig.group(feed).declare(publishers.get(0));
        IntStream.range(0, 6).forEach(turn -> feed.publish(publishers.get(turn % 2), 16, 2));

        group.join(publishers.get(0));

        group.awaitAll().assertFaultless();
    }

    @Test
    default void newcomerGetsNoKeyWhoseHandlerIsStillRunning(Rig rig) throws Exception {
        MessageBroker first = rig.connect();
        MessageBroker second = rig.connect();
        Feed feed = rig.feed();
        Group group = rig.group(feed);
        Gate gate = rig.gate();
        group.join(first, message -> gate.pass());
        feed.publish(first, 16, 3);
        gate.awaitArrivals(16);

        Future<?> joining = rig.start(() -> group.join(second));
        Intake intake = rig.tap(first).intake(feed.topic());
        feed.publishUntil(first, "work starts to move", () -> intake.hasBegunAHandover() || group.hasRunOn(second));
        gate.open();
        rig.result(joining);
        feed.publishUntil(first, "the newcomer has had work", () -> group.hasRunOn(second));

        group.awaitAllAndMarkers(first).assertFaultless();
        assertThat(group.runs().stream().filter(run -> !run.succeeded()))
                .as("handlers cut off by the handover")
                .isEmpty();
    }

    @Test
    @Order(1)
    default void membersJoinAndLeaveUnderLoadWithNothingLostRepeatedOrReordered(Rig rig) {
        MessageBroker publisher = rig.connect();
        Feed feed = rig.feed();
        Group group = rig.group(feed).declare(publisher);
        Deque<MessageBroker> members = new ArrayDeque<>();

        for (int round = 0; round < 5; round++) {
            feed.publish(publisher, 100, 10);
            MessageBroker member = rig.connect();
            members.add(member);
            group.join(member, group.options().concurrency(8), message -> Thread.sleep(2));
            feed.publishUntil(publisher, "the new member has had work", () -> group.hasRunOn(member));
            feed.publish(publisher, 100, 10);
            if (members.size() > 2) {
                members.remove().close();
            }
        }

        group.awaitAllAndMarkers(publisher).assertFaultless();
    }
}

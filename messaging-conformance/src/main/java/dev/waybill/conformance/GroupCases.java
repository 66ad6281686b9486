package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.MessageBroker;
import dev.waybill.NoSubscribersException;
import dev.waybill.StartAt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Promise 3: every declared group gets every message, from where it was told to start. */
interface GroupCases {
    @Test
    default void everyGroupGetsEveryMessageRunningOrNot(Rig rig) {
        MessageBroker broker = rig.connect();
        Feed feed = rig.feed();
        Group running = rig.group(feed);
        Group absent = rig.group(feed).declare(broker);
        running.join(broker);

        feed.publish(broker, 20, 10);
        running.awaitAll().assertFaultless();

        absent.join(rig.connect());
        absent.awaitAll().assertFaultless();
    }

    @Test
    default void instancesShareAKeyedTopic(Rig rig) {
        share(rig, rig.feed()).assertFaultless();
    }

    @Test
    default void instancesShareAnUnkeyedTopic(Rig rig) {
        History history = share(rig, new Feed(rig, Topic.of(rig.name("topic"), Item.class)));

        assertThat(history.repeats()).isEmpty();
    }

    @Test
    @Order(1)
    default void partitionsSpreadEvenlyAsInstancesComeAndGo(Rig rig) {
        int partitions = 8;
        Feed feed = new Feed(rig, rig.keyedTopic().partitions(partitions));
        MessageBroker publisher = rig.connect();
        Group group = rig.group(feed).declare(publisher);
        Assumptions.assumeTrue(
                rig.tap(publisher).declared(feed.topic()).layout().partitions() == partitions,
                "The broker orders keys without partitions.");
        Deque<MessageBroker> members = new ArrayDeque<>();

        for (int size : List.of(3, 5, 3)) {
            feed.publish(publisher, 40, 2);
            while (members.size() < size) {
                members.add(rig.connect());
                group.join(members.getLast());
            }
            while (members.size() > size) {
                members.remove().close();
            }
            rig.eventually(() -> {
                List<Set<Integer>> shares = members.stream()
                        .map(member -> rig.tap(member).intake(feed.topic()).shards())
                        .toList();
                assertThat(shares.stream().flatMap(Set::stream))
                        .as("the shares %s", shares)
                        .doesNotHaveDuplicates()
                        .hasSize(partitions);
                assertThat(shares)
                        .allSatisfy(
                                share -> assertThat(share).hasSizeBetween(partitions / size, partitions / size + 1));
            });
        }

        group.awaitAllAndMarkers(publisher).assertFaultless();
    }

    private static History share(Rig rig, Feed feed) {
        MessageBroker one = rig.connect();
        MessageBroker other = rig.connect();
        Group group = rig.group(feed);
        group.join(one);
        group.join(other);
        feed.publishUntil(one, "both instances have had work", () -> group.hasRunOn(one) && group.hasRunOn(other));
        feed.publish(one, 20, 10);
        return group.awaitAll();
    }

    @Test
    default void groupStartsAtTheOldestAndARestartReplaysNothing(Rig rig) {
        MessageBroker broker = rig.connect();
        Feed feed = rig.feed();
        Group group = rig.group(feed);
        try {
            feed.publish(broker, "first");
        } catch (NoSubscribersException e) {
            group.declare(broker);
        }
        feed.publish(broker, 5, 2);
        SubscribeOptions fromTheBeginning = group.options().startAt(StartAt.earliest());

        try (MessageBroker first = rig.connect()) {
            group.join(first, fromTheBeginning, message -> {});
            feed.publish(broker, 5, 2);
            group.awaitAll();
        }
        group.join(rig.connect(), fromTheBeginning, message -> {});

        group.awaitAllAndMarkers(broker).assertFaultless();
    }

    @Test
    default void latestIsFixedWhenTheGroupIsMade(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<String> topic = oneKey(rig, broker);
        SubscribeOptions latest = SubscribeOptions.group(rig.name("group")).startAt(StartAt.latest());
        broker.publish(topic, "before");

        Inbox<String> inbox = new Inbox<>(rig);
        Rig.ifSupported(() -> broker.subscribe(topic, latest, inbox)).close();
        broker.publish(topic, "while away");
        broker.subscribe(topic, latest, inbox);
        broker.publish(topic, "marker");

        inbox.awaitPayload("marker");
        assertThat(inbox.payloads()).containsExactly("while away", "marker");
    }

    @Test
    default void groupAndBroadcastStartAtAnInstant(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<String> topic = oneKey(rig, broker);
        broker.publish(topic, "before");
        StartAt between = StartAt.instant(rig.instantApart());
        broker.publish(topic, "after");

        for (SubscribeOptions options :
                List.of(SubscribeOptions.group(rig.name("group")), SubscribeOptions.broadcast())) {
            Inbox<String> inbox = Rig.ifSupported(() -> rig.inbox(broker, topic, options.startAt(between)));
            assertThat(inbox.awaitFirst().payload()).isEqualTo("after");
        }
    }

    @Test
    default void instantAfterTheLastMessageStartsAtTheEnd(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<String> topic = oneKey(rig, broker);
        broker.publish(topic, "before");
        SubscribeOptions options =
                SubscribeOptions.group(rig.name("group")).startAt(StartAt.instant(rig.instantApart()));

        Inbox<String> inbox = Rig.ifSupported(() -> rig.inbox(broker, topic, options));
        broker.publish(topic, "after");

        assertThat(inbox.awaitFirst().payload()).isEqualTo("after");
    }

    @Test
    default void groupNameHasAPositionOnEachTopic(Rig rig) {
        MessageBroker broker = rig.connect();
        String name = rig.name("group");
        Feed orders = rig.feed();
        Feed refunds = rig.feed();
        Group onOrders = new Group(rig, orders, name);
        Group onRefunds = new Group(rig, refunds, name).declare(broker);
        refunds.publish(broker, 8, 3);

        onOrders.join(broker);
        orders.publish(broker, 8, 5);
        onOrders.awaitAll();
        onRefunds.join(rig.connect());

        onRefunds.awaitAll().assertFaultless();
        onOrders.awaitAllAndMarkers(broker).assertFaultless();
    }

    @Test
    default void broadcastGivesEachInstanceItsOwnCopyFromNowOn(Rig rig) {
        MessageBroker publisher = rig.connect();
        Topic<String> topic = oneKey(rig, publisher);
        publisher.publish(topic, "before");
        Inbox<String> first = rig.inbox(rig.connect(), topic, SubscribeOptions.broadcast());
        publisher.publish(topic, "between");
        Inbox<String> second = rig.inbox(rig.connect(), topic, SubscribeOptions.broadcast());
        publisher.publish(topic, "after");

        assertThat(first.awaitPayload("after").group()).isEmpty();
        second.awaitPayload("after");
        assertThat(first.payloads()).containsExactly("between", "after");
        assertThat(second.payloads()).containsExactly("after");
    }

    @Test
    default void broadcastLeavesNothingThatHoldsPublishersUp(Rig rig) {
        MessageBroker listener = rig.connect();
        Feed feed = new Feed(rig, rig.keyedTopic().allowingNoSubscribers());
        Group copy = rig.group(feed);
        copy.join(listener, SubscribeOptions.broadcast(), message -> {});
        MessageBroker publisher = rig.connect();
        feed.publish(publisher, 20, 5);
        copy.awaitAll().assertFaultless();

        copy.crash(listener);
        feed.publish(publisher, 20, 250);

        assertThat(rig.tap(listener).declaredGroups()).isEmpty();
        assertThat(rig.tap(listener).declaredTopics())
                .containsExactly(feed.topic().name());
    }

    /** A topic whose messages are in one order, and which every broker keeps. */
    private static Topic<String> oneKey(Rig rig, MessageBroker broker) {
        Topic<String> topic = rig.textTopic().keyedBy(text -> "k").partitions(2);
        broker.admin().declare(topic, rig.name("keeper"));
        return topic;
    }
}

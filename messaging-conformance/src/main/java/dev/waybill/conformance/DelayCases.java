package dev.waybill.conformance;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.Capability;
import dev.waybill.InvalidMessageException;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.NoSubscribersException;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.TryLaterException;
import dev.waybill.conformance.Call.Op;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** A delayed message waits on the broker, is never early, and holds up no other. */
interface DelayCases {
    /** A delay that outlasts any case. */
    static PublishOptions muchLater() {
        return PublishOptions.defaults().delay(Duration.ofHours(1));
    }

    static PublishOptions afterMillis(long millis) {
        return PublishOptions.defaults().delay(Duration.ofMillis(millis));
    }

    @Test
    @Order(2)
    default void delayedMessagesArriveIntactAndNeverEarly(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<String> topic = rig.textTopic().keyedBy(text -> "k").partitions(2);
        Inbox<String> inbox = rig.inbox(broker, topic);
        broker.publish(topic, "in a month", PublishOptions.defaults().delay(Duration.ofDays(30)));
        broker.publish(topic, "overdue", PublishOptions.defaults().deliverAt(Instant.EPOCH));

        Map<String, Instant> due = new HashMap<>();
        for (int millis : List.of(5, 1_200, 400)) {
            String name = "after " + millis;
            due.put(name, Instant.ofEpochMilli(System.currentTimeMillis() + millis));
            broker.publish(topic, name, afterMillis(millis).id(name).header("copy", name));
        }
        Instant time = Instant.now().plusMillis(700);
        due.put("at", time);
        broker.publish(
                topic, "at", PublishOptions.defaults().deliverAt(time).id("at").header("copy", "at"));

        due.forEach((name, earliest) -> {
            Message<String> message = inbox.awaitPayload(name);
            assertThat(inbox.arrival(message)).as("the arrival of '%s'", name).isAfterOrEqualTo(earliest);
            assertThat(message)
                    .extracting(Message::id, Message::key, Message::headers, Message::attempt, Message::topic)
                    .containsExactly(name, Optional.of("k"), Map.of("copy", name), 1, topic.name());
        });
        inbox.awaitPayload("overdue");
        assertThat(inbox.payloads()).doesNotHaveDuplicates().doesNotContain("in a month");
        assertThatThrownBy(() ->
                        broker.publish(topic, "x", PublishOptions.defaults().deliverAt(time.plus(Duration.ofDays(31)))))
                .isInstanceOf(InvalidMessageException.class);
    }

    @Test
    @Order(2)
    default void crowdOfLongDelaysHoldsUpNoShorterOne(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<String> topic = rig.textTopic();
        Inbox<String> inbox = rig.inbox(broker, topic);

        // More than a relay holds in memory.
        List<Receipt> receipts = broker.publishAll(topic, Collections.nCopies(1_100, "long"), text -> muchLater());
        broker.publish(topic, "short", afterMillis(200));
        broker.publish(topic, "live");

        assertThat(receipts).allMatch(receipt -> receipt.position().isEmpty(), "has no position");
        inbox.await(2);
        assertThat(inbox.payloads()).containsExactlyInAnyOrder("short", "live");
    }

    @Test
    @Order(2)
    default void delayOutlivesEveryInstance(Rig rig) {
        Topic<String> topic = rig.textTopic();
        String group = rig.name("group");
        Instant due = leaveDelayed(rig, topic, group);

        MessageBroker doomed = rig.connect();
        Sabotage relaying = keepFromRelaying(rig, doomed, topic);
        doomed.subscribe(topic, group, message -> {
            throw new TryLaterException(Duration.ofHours(1));
        });
        if (!doomed.supports(Capability.NATIVE_DELAY)) {
            rig.await("a subscriber tries to pass the message on", () -> relaying.hits() > 0);
        }
        rig.tap(doomed).crash();

        Inbox<String> inbox = rig.inbox(rig.connect(), topic, SubscribeOptions.group(group));
        assertThat(inbox.arrival(inbox.awaitPayload("delayed"))).isAfterOrEqualTo(due);
    }

    @Test
    default void failedSendOfADueMessageLosesNothing(Rig rig) {
        MessageBroker broker = rig.connect();
        Feed feed = rig.feed();
        Group group = rig.group(feed);
        group.join(broker);
        Sabotage relaying = keepFromRelaying(rig, broker, feed.topic());
        List<Item> items = List.of(feed.next("a"), feed.next("a"), feed.next("b"));

        items.forEach(item -> publishAhead(rig, broker, feed.topic(), item));
        items.forEach(feed::confirm);
        if (!broker.supports(Capability.NATIVE_DELAY)) {
            rig.await("a message has been tried again", () -> relaying.hits() > items.size());
        }
        relaying.end();

        assertThat(group.awaitAll().repeats()).isEmpty();
        assertThat(rig.heard(broker).losses).isEmpty();
    }

    @Test
    default void delayedMessageForNoGroupIsKeptOrRefused(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<String> topic = rig.textTopic();
        try {
            broker.publish(topic, "delayed", afterMillis(100));
        } catch (NoSubscribersException e) {
            assertThat(e).hasMessageContaining(topic.name());
            return;
        }
        rig.awaitTime(Instant.now().plusMillis(500));

        assertThat(rig.inbox(broker, topic).awaitFirst().payload()).isEqualTo("delayed");
    }

    /**
     * Leaves the payload {@code delayed} waiting for a group, from an instance that has closed. Returns when it is due.
     */
    static Instant leaveDelayed(Rig rig, Topic<String> topic, String group) {
        try (MessageBroker publisher = rig.connect()) {
            publisher.admin().declare(topic, group);
            keepFromRelaying(rig, publisher, topic);
            return publishAhead(rig, publisher, topic, "delayed");
        }
    }

    /**
     * Publishes with a short delay from an instance that is kept from relaying, and returns when that ends. On a busy
     * machine it may end first, which makes the publish a send to the topic itself, so that it fails.
     */
    private static <T> Instant publishAhead(Rig rig, MessageBroker broker, Topic<T> topic, T payload) {
        AtomicReference<Instant> due = new AtomicReference<>();
        rig.eventually(() -> {
            Instant time = Instant.now().plusMillis(400);
            PublishOptions options = PublishOptions.defaults().deliverAt(time);
            assertThatCode(() -> broker.publish(topic, payload, options)).doesNotThrowAnyException();
            due.set(time);
        });
        return requireNonNull(due.get());
    }

    /** Fails the instance's sends to the topic itself, unless that is how the broker takes a delayed publish. */
    private static Sabotage keepFromRelaying(Rig rig, MessageBroker broker, Topic<?> topic) {
        boolean relays = !broker.supports(Capability.NATIVE_DELAY);
        return rig.tap(broker).fail(Fault.UNAVAILABLE, call -> relays && call.is(Op.SEND, topic));
    }
}

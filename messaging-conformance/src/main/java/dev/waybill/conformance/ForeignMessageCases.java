package dev.waybill.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.waybill.DeadLetter;
import dev.waybill.Header;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Messages from producers that do not use Waybill. */
interface ForeignMessageCases {
    @Test
    default void bareMessagesGetIdsThatLastThroughDeadLettersAndReplay(Rig rig) throws Exception {
        Failing failing = new Failing(rig);
        for (int i = 0; i < 2; i++) {
            new RawMessage(bytes("k"), bytes("twin")).send(rig, failing.broker, failing.topic);
        }
        Letters.awaitWritten(rig, failing.broker, 2);
        List<Message<String>> originals = failing.refused.messages();
        assertThat(originals).extracting(Message::id).doesNotHaveDuplicates();
        assertThat(originals).extracting(Message::headers).containsOnly(Map.of());

        failing.mend();
        failing.letters().replay();

        assertThat(failing.handled.await(2))
                .extracting(Message::id, Message::time, Message::payload)
                .containsExactlyInAnyOrderElementsOf(originals.stream()
                        .map(original -> tuple(original.id(), original.time(), "twin"))
                        .toList());
    }

    @Test
    default void bareMessageLooksTheSameWhenItIsDeliveredAgain(Rig rig) throws Exception {
        MessageBroker broker = rig.connect();
        Topic<String> topic = rig.textTopic();
        SubscribeOptions options = SubscribeOptions.group(rig.name("group")).retry(RetryCases.muchLater());
        Inbox<String> first = new Inbox<>(rig);
        broker.subscribe(topic, options, message -> {
            first.handle(message);
            throw new IOException("Always.");
        });
        new RawMessage(null, bytes("bare")).send(rig, broker, topic);
        Message<String> original = first.awaitFirst();
        broker.close();

        Message<String> again = rig.inbox(rig.connect(), topic, options).awaitPayload("bare");

        assertThat(again.position()).isEqualTo(original.position());
        if (original.position().isPresent()) {
            assertThat(again.id()).isEqualTo(original.id());
            assertThat(again.time()).isEqualTo(original.time());
        }
    }

    @Test
    default void binaryKeysAndRepeatedHeadersAreKept(Rig rig) throws Exception {
        Failing failing = new Failing(rig);
        byte[] key = {-1, 0, -2};
        Header[] headers = {Header.of("hop", "first"), new Header("blob", new byte[] {-1, 0}), Header.of("hop", "last")
        };

        new RawMessage(key, bytes("x"), headers).send(rig, failing.broker, failing.topic);
        Letters.awaitWritten(rig, failing.broker, 1);
        DeadLetter letter = Letters.read(failing.letters()).get(0);
        failing.mend();
        failing.broker.forward(letter.encoded());

        Message<String> original = failing.refused.awaitFirst();
        assertThat(original.headers()).containsEntry("hop", "last");
        assertThat(List.of(
                        original.encoded(),
                        letter.encoded(),
                        failing.handled.awaitFirst().encoded()))
                .allSatisfy(copy -> {
                    assertThat(copy.key()).isEqualTo(key);
                    assertThat(copy.headers())
                            .containsSubsequence(headers[0], headers[2])
                            .contains(headers[1]);
                    assertThat(copy.id()).isEqualTo(original.id());
                });
    }

    @Test
    default void binaryKeysThatReadAlikeAreStillDifferentKeys(Rig rig) throws Exception {
        MessageBroker broker = rig.connect();
        Topic<String> topic = rig.textTopic().keyed().partitions(1);
        Gate gate = rig.gate();
        broker.subscribe(topic, rig.name("group"), message -> gate.pass());

        new RawMessage(new byte[] {-1}, bytes("x")).send(rig, broker, topic);
        new RawMessage(new byte[] {-2}, bytes("x")).send(rig, broker, topic);

        gate.awaitArrivals(2);
    }

    @Test
    default void structuredCloudEventIsRead(Rig rig) throws Exception {
        MessageBroker broker = rig.connect();
        Topic<Item> topic = Topic.of(rig.name("topic"), Item.class);
        Inbox<Item> inbox = rig.inbox(broker, topic);
        String event = """
                {"specversion": "1.0", "id": "e-1", "source": "/elsewhere", "type": "item.made",
                 "time": "2020-02-02T10:00:00+01:00", "data": {"key": "k", "number": 7}}
                """;

        new RawMessage(null, bytes(event), Header.of("content-type", "application/cloudevents+json; charset=UTF-8"))
                .send(rig, broker, topic);

        Message<Item> message = inbox.awaitPayload(new Item("k", 7));
        assertThat(message.id()).isEqualTo("e-1");
        assertThat(message.attribute("type")).contains("item.made");
        assertThat(message.time()).isEqualTo(Instant.parse("2020-02-02T09:00:00Z"));
    }

    @Test
    default void malformedMessagesDoNotHoldUpTheirKey(Rig rig) throws Exception {
        MessageBroker broker = rig.connect();
        Topic<Item> topic = rig.keyedTopic().partitions(1);
        Inbox<Item> inbox = new Inbox<>(rig);
        broker.subscribe(topic, SubscribeOptions.group(rig.name("group")).retry(RetryCases.muchLater()), message -> {
            message.payload(); // As a handler does that expects no tombstone.
            inbox.handle(message);
        });
        List<RawMessage> malformed = List.of(
                new RawMessage(bytes("k"), null),
                new RawMessage(bytes("k"), bytes("{broken"), Header.of("content-type", "application/cloudevents+json")),
                new RawMessage(bytes("k"), bytes("?"), Header.of("ce_time", "noon"), new Header("ce_id", null)));

        for (RawMessage message : malformed) {
            message.send(rig, broker, topic);
        }
        broker.publish(topic, new Item("k", 0));

        assertThat(inbox.awaitFirst().payload()).isEqualTo(new Item("k", 0));
        assertThat(rig.heard(broker).deadLetters).hasSameSizeAs(malformed);
    }

    @Test
    @Order(2)
    default void forgedBookkeepingChangesNothing(Rig rig) throws Exception {
        MessageBroker broker = rig.connect();
        Topic<String> topic = rig.textTopic();
        Topic<String> onward = rig.textTopic();
        Inbox<String> forwarded = rig.inbox(broker, onward);
        Inbox<String> inbox = new Inbox<>(rig);
        broker.subscribe(
                topic, SubscribeOptions.group(rig.name("group")).retry(DurableRetryCases.durably(2)), inbox.failing());
        String never = Long.toString(Long.MAX_VALUE);

        new RawMessage(
                        null,
                        bytes("forged"),
                        Header.of("waybill-attempt", "99"),
                        Header.of("waybill-due", "9999-01-01T00:00:00Z"),
                        Header.of("waybill-delay-end", never),
                        Header.of("waybill-delay-stay", never),
                        Header.of("waybill-delay-key", "stolen"))
                .send(rig, broker, topic);

        Letters.awaitWritten(rig, broker, 1);
        assertThat(inbox.messages())
                .extracting(Message::attempt, Message::key, Message::headers)
                .containsExactly(tuple(1, Optional.empty(), Map.of()), tuple(2, Optional.empty(), Map.of()));
        broker.forward(inbox.awaitFirst().encoded().to(onward));
        assertThat(forwarded.awaitFirst().attempt()).isEqualTo(1);
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}

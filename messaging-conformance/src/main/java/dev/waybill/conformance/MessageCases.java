package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.waybill.EncodedMessage;
import dev.waybill.InvalidMessageException;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.spi.Text;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** What a message carries besides its payload. */
interface MessageCases {
    @Test
    default void messageSaysWhatItIsAndWhereItCameFrom(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<String> topic = rig.textTopic();
        String group = rig.name("group");
        broker.admin().declare(topic, group);
        Instant before = Instant.now().truncatedTo(ChronoUnit.MILLIS);

        Receipt receipt = broker.publish(topic, "plain");
        broker.publish(
                topic,
                "dressed",
                PublishOptions.defaults()
                        .id("ordre № 1")
                        .attribute("type", "order.placed")
                        .attribute("region", "Zürich"));
        Instant after = Instant.now();

        Inbox<String> inbox = rig.inbox(broker, topic, SubscribeOptions.group(group));
        Message<String> plain = inbox.awaitPayload("plain");
        assertThat(UUID.fromString(plain.id()).version()).isEqualTo(7);
        assertThat(plain.correlationId()).isEqualTo(receipt.id());
        assertThat(plain.causationId()).isEmpty();
        assertThat(plain.key()).isEmpty();
        assertThat(plain.attempt()).isEqualTo(1);
        assertThat(plain.topic()).isEqualTo(topic.name());
        assertThat(plain.group()).contains(group);
        assertThat(plain.attribute("source")).contains(broker.name());
        assertThat(plain.attribute("type")).contains(topic.name());
        Message<String> dressed = inbox.awaitPayload("dressed");
        assertThat(dressed.id()).isEqualTo("ordre № 1");
        assertThat(dressed.attribute("type")).contains("order.placed");
        assertThat(dressed.attribute("region")).contains("Zürich");
        assertThat(inbox.messages()).allSatisfy(message -> {
            assertThat(message.time()).isBetween(before, after);
            assertThat(message.headers()).isEmpty();
        });
    }

    @Test
    default void keysAreAnyTextUpToTheLimit(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<String> topic = rig.textTopic().keyed();
        Inbox<String> inbox = rig.inbox(broker, topic);
        List<String> keys = List.of("k", "K", " ", "a.b *>/#", "line\r\nbreak", "語\uD83D\uDE00", "é".repeat(512));

        broker.publishAll(topic, keys, PublishOptions.defaults()::key);

        keys.forEach(key -> assertThat(inbox.awaitPayload(key).key()).contains(key));
        for (String key : List.of("", "é".repeat(512) + "x", "half \uD83D")) {
            assertThatThrownBy(
                            () -> broker.publish(
                                    topic, "x", PublishOptions.defaults().key(key)),
                            "the key %s",
                            Text.quote(key))
                    .isInstanceOf(InvalidMessageException.class);
        }
    }

    @Test
    default void publishInAHandlerContinuesTheFlow(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<String> topic = rig.textTopic();
        Inbox<String> inbox = new Inbox<>(rig);
        broker.subscribe(topic, SubscribeOptions.group(rig.name("group")).concurrency(1), message -> {
            inbox.handle(message);
            switch (message.payload()) {
                case "parent" -> broker.publish(topic, "child");
                case "child" -> {
                    broker.publish(topic, "grandchild");
                    broker.publish(topic, "new flow", PublishOptions.defaults().correlationId("own"));
                }
                default -> {}
            }
        });

        String root = broker.publish(topic, "parent").id();
        Message<String> child = inbox.awaitPayload("child");
        broker.publish(topic, "from another thread", PublishOptions.defaults().causedBy(child));

        assertThat(inbox.await(5))
                .extracting(
                        Message::payload,
                        Message::correlationId,
                        message -> message.causationId().orElse("none"))
                .containsExactlyInAnyOrder(
                        tuple("parent", root, "none"),
                        tuple("child", root, root),
                        tuple("grandchild", root, child.id()),
                        tuple("new flow", "own", child.id()),
                        tuple("from another thread", root, child.id()));
    }

    @Test
    default void forwardSendsAnEncodedMessageAsItIs(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<Item> topic = rig.keyedTopic();
        Inbox<Item> inbox = rig.inbox(broker, topic);
        EncodedMessage encoded = rig.connect()
                .encode(topic, new Item("k", 0), PublishOptions.defaults().header("tenant", "acme"));

        assertThat(broker.forward(encoded).id()).isEqualTo(encoded.id());

        EncodedMessage received = inbox.awaitPayload(new Item("k", 0)).encoded();
        assertThat(received.id()).isEqualTo(encoded.id());
        assertThat(received.key()).isEqualTo(encoded.key());
        assertThat(received.body()).isEqualTo(encoded.body());
        assertThat(received.headers()).containsExactlyInAnyOrderElementsOf(encoded.headers());
    }
}

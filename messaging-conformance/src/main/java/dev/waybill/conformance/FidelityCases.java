package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.waybill.ConfigurationException;
import dev.waybill.DeadLetter;
import dev.waybill.Endpoint;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.PermanentFailureException;
import dev.waybill.PublishOptions;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.TypeToken;
import dev.waybill.spi.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Promise 10: every broker, memory too, serializes for real and applies the same rules to names and headers. */
interface FidelityCases {
    @Test
    default void payloadIsSerializedWhenPublishedAndEachGroupGetsItsOwnCopy(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<List<Instant>> topic = Topic.of(rig.name("topic"), new TypeToken<List<Instant>>() {});
        String late = rig.name("group");
        broker.admin().declare(topic, late);
        Inbox<List<Instant>> first = rig.inbox(broker, topic);
        List<Instant> payload = new ArrayList<>(List.of(Instant.EPOCH));

        broker.publish(topic, payload);
        payload.clear();
        assertThat(first.awaitFirst().payload()).containsExactly(Instant.EPOCH);

        Inbox<String> asText = rig.inbox(broker, Topic.text(topic.name()), SubscribeOptions.group(late));
        assertThat(asText.awaitFirst().payload()).isEqualTo("[\"1970-01-01T00:00:00Z\"]");
    }

    @Test
    default void bodiesArriveByteForByte(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<byte[]> topic = Topic.bytes(rig.name("topic")).keyedBy(body -> "k");
        Inbox<byte[]> inbox = rig.inbox(broker, topic);
        byte[] everyByte = new byte[256];
        IntStream.range(0, 256).forEach(i -> everyByte[i] = (byte) i);

        broker.publishAll(topic, List.of(everyByte, new byte[0], new byte[1]));

        assertThat(inbox.await(3)).extracting(Message::payload).containsExactly(everyByte, new byte[0], new byte[1]);
    }

    @Test
    default void illegalNamesAreRefusedAndHarmNobody(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<String> topic = rig.textTopic();
        Inbox<String> inbox = rig.inbox(broker, topic);

        for (String name : List.of("", "a b", "a.*", "a.>", "a#", "a/b", "a\r\nb", "größe", "..", "x".repeat(300))) {
            List<Runnable> uses = List.of(
                    () -> broker.publish(Topic.text(name), "x"),
                    () -> broker.subscribe(topic, name, message -> {}),
                    () -> broker.admin().declare(topic, name),
                    () -> broker.deadLetters(name, "group").count(),
                    () -> broker.deadLetters(topic, name).count(),
                    () -> broker.request(Endpoint.of(name, String.class, String.class), "x"));
            assertThat(uses)
                    .allSatisfy(use -> assertThatThrownBy(use::run, "the name %s", Text.quote(name))
                            .isInstanceOf(ConfigurationException.class));
        }

        broker.publish(topic, "unharmed");
        inbox.awaitPayload("unharmed");
    }

    @Test
    default void similarTopicNamesStayApart(Rig rig) {
        MessageBroker broker = rig.connect();
        String stem = rig.name("t");
        String longStem = stem + "x".repeat(254 - stem.length());
        List<String> names =
                List.of(stem + ".a", stem + "-a", stem + ".A", stem + ".a.b", longStem + "1", longStem + "2");
        Map<String, Inbox<String>> inboxes = new HashMap<>();
        Function<String, Topic<String>> topic =
                name -> Topic.text(name).keyedBy(text -> "k").partitions(1).allowingNoSubscribers();
        names.forEach(name -> inboxes.put(name, rig.inbox(broker, topic.apply(name), SubscribeOptions.broadcast())));

        names.forEach(name -> broker.publish(topic.apply(name), name));
        names.forEach(name -> broker.publish(topic.apply(name), "marker"));

        inboxes.forEach((name, inbox) -> {
            assertThat(inbox.awaitPayload("marker").topic()).isEqualTo(name);
            assertThat(inbox.payloads()).containsExactly(name, "marker");
        });
    }

    @Test
    default void longestNamesWorkThroughToDeadLetters(Rig rig) {
        MessageBroker broker = rig.connect();
        UnaryOperator<String> padded = name -> name + "x".repeat(254 - name.length());
        Topic<String> topic = Topic.text(padded.apply(rig.name("topic")) + "t").partitions(1);
        String stem = padded.apply(rig.name("group"));

        assertDeadLettersApart(rig, broker, topic, stem + "1", topic, stem + "2");
    }

    @Test
    default void dotsInNamesDoNotMixUpDeadLetters(Rig rig) {
        String stem = rig.name("n");

        assertDeadLettersApart(
                rig, rig.connect(), Topic.text(stem + "." + stem), stem, Topic.text(stem), stem + "." + stem);
    }

    private static void assertDeadLettersApart(
            Rig rig,
            MessageBroker broker,
            Topic<String> topic,
            String group,
            Topic<String> otherTopic,
            String otherGroup) {
        broker.subscribe(topic, group, message -> {
            throw new PermanentFailureException("Always.");
        });
        Inbox<String> other = rig.inbox(broker, otherTopic, SubscribeOptions.group(otherGroup));

        broker.publish(topic, "x");
        Letters.awaitWritten(rig, broker, 1);

        assertThat(Letters.read(broker.deadLetters(topic, group)))
                .extracting(DeadLetter::topic, DeadLetter::group)
                .containsExactly(tuple(topic.name(), group));
        assertThat(Letters.read(broker.deadLetters(otherTopic, otherGroup))).isEmpty();
        broker.publish(otherTopic, "marker");
        other.awaitPayload("marker");
    }

    @Test
    default void headersCarryAnyUnicodeText(Rig rig) {
        Map<String, String> headers = Map.of(
                "plain", "acme",
                "Plain", "another header",
                "empty", "",
                "spaces", "  both ends\t ",
                "lines", "one\r\ntwo\nthree: 3",
                "controls", "\0\033\177",
                "scripts", "größe 語 \uD83D\uDE00 \u202Eabc \uFEFF",
                "escapes", "%41 + \\n \"quoted\" =?utf-8?q?x?=",
                "dots.dashes-and_1", "007");

        assertHeadersSurvive(rig, headers);
    }

    @Test
    default void headersUpToTheLimitsSurviveDeadLettering(Rig rig) {
        Map<String, String> headers = new HashMap<>();
        IntStream.range(0, 64).forEach(i -> headers.put("h".repeat(126) + (i + 10), "語".repeat(128)));

        assertHeadersSurvive(rig, headers);
    }

    private static void assertHeadersSurvive(Rig rig, Map<String, String> headers) {
        Failing failing = new Failing(rig);

        failing.broker.publish(failing.topic, "x", PublishOptions.defaults().headers(headers));

        assertThat(failing.refused.awaitFirst().headers()).isEqualTo(headers);
        Letters.awaitWritten(rig, failing.broker, 1);
        assertThat(Letters.read(failing.letters()))
                .extracting(DeadLetter::headers)
                .containsExactly(headers);
    }
}

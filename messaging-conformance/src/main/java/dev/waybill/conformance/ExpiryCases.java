package dev.waybill.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.waybill.DeadLetter;
import dev.waybill.Expiry;
import dev.waybill.Header;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.PublishOptions;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

/** A stale message never reaches a handler, and its fate is reported in one place. */
interface ExpiryCases {
    @Test
    default void expiredMessagesAreDeadLetteredWithThatReason(Rig rig) throws Exception {
        MessageBroker broker = rig.connect();
        String group = rig.name("group");
        Topic<String> topic = withStaleMessages(rig, broker, group);

        Inbox<String> inbox =
                rig.inbox(broker, topic, SubscribeOptions.group(group).expiry(Expiry.after(Duration.ofHours(1))));

        assertThat(inbox.awaitFirst().payload()).isEqualTo("fresh");
        Letters.awaitWritten(rig, broker, 3);
        List<DeadLetter> letters = Letters.read(broker.deadLetters(topic, group));
        assertThat(letters).extracting(Letters::text).containsExactlyInAnyOrder("ttl", "deadline", "old");
        assertThat(letters)
                .extracting(DeadLetter::reason)
                .allMatch(reason -> reason.contains("MessageExpiredException"));
        assertThat(rig.heard(broker).expired).isEmpty();
        assertThat(rig.heard(broker).losses).isEmpty();
    }

    @Test
    default void droppedMessagesAreReportedToOneListenerWithTheirAge(Rig rig) throws Exception {
        MessageBroker broker = rig.connect();
        String plain = rig.name("group");
        String listening = rig.name("group");
        Topic<String> topic = withStaleMessages(rig, broker, plain, listening);
        Map<Object, Duration> ages = new ConcurrentHashMap<>();
        Expiry ownListener =
                Expiry.after(Duration.ofHours(1)).onTtlExpired((message, age) -> ages.put(message.payload(), age));

        Inbox<String> ofAnyAge = rig.inbox(
                broker,
                topic,
                SubscribeOptions.group(plain).expiry(Expiry.defaults().dropping()));
        Inbox<String> recent =
                rig.inbox(broker, topic, SubscribeOptions.group(listening).expiry(ownListener));

        ofAnyAge.awaitPayload("fresh");
        assertThat(ofAnyAge.payloads()).containsExactly("old", "fresh");
        assertThat(recent.awaitFirst().payload()).isEqualTo("fresh");
        Heard heard = rig.heard(broker);
        assertThat(heard.expired)
                .extracting(Message::id, Message::group)
                .containsExactly(tuple("ttl", Optional.of(plain)), tuple("deadline", Optional.of(plain)));
        assertThat(ages).containsOnlyKeys("ttl", "deadline", "old");
        assertThat(ages.get("old")).isBetween(Duration.ofHours(2), Duration.ofHours(3));
        assertThat(heard.deadLetters).isEmpty();
        assertThat(heard.losses).isEmpty();
    }

    /** One key's messages: two that have expired, one that is two hours old, and a fresh one. */
    private static Topic<String> withStaleMessages(Rig rig, MessageBroker broker, String... groups) throws Exception {
        Topic<String> topic = rig.textTopic().keyedBy(text -> "k").partitions(1);
        broker.admin().declare(topic, groups);
        broker.publish(topic, "ttl", PublishOptions.defaults().id("ttl").ttl(Duration.ofMillis(20)));
        Instant deadline = Instant.now().plusMillis(30);
        broker.publish(
                topic, "deadline", PublishOptions.defaults().id("deadline").expiresAt(deadline));
        Header old =
                Header.of("ce_time", Instant.now().minus(Duration.ofHours(2)).toString());
        new RawMessage("k".getBytes(UTF_8), "old".getBytes(UTF_8), old).send(rig, broker, topic);
        broker.publish(topic, "fresh", PublishOptions.defaults().ttl(Duration.ofHours(1)));
        rig.awaitTime(deadline);
        return topic;
    }
}

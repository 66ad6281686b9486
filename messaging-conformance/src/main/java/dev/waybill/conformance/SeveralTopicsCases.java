package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.waybill.ConfigurationException;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import dev.waybill.Topics;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** One subscription can read a list of topics, or all that match a pattern. */
interface SeveralTopicsCases {
    @Test
    default void listedTopicsKeepTheirOwnKeyingAndDeadLetters(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<String> keyed = rig.textTopic().keyedBy(text -> "k").partitions(1);
        Topic<String> unkeyed = rig.textTopic().validatedBy(text -> {
            throw new IllegalArgumentException("Nothing is valid here.");
        });
        String group = rig.name("group");
        Inbox<String> inbox = new Inbox<>(rig);
        Subscription subscription = broker.subscribe(Topics.of(keyed, unkeyed), group, inbox);

        broker.publish(unkeyed.unvalidated(), "invalid");
        broker.publishAll(keyed, List.of("first", "second"));

        assertThat(subscription.topics()).containsExactlyInAnyOrder(keyed.name(), unkeyed.name());
        assertThat(inbox.await(2))
                .extracting(Message::topic, Message::payload)
                .containsExactly(tuple(keyed.name(), "first"), tuple(keyed.name(), "second"));
        Letters.awaitWritten(rig, broker, 1);
        assertThat(Letters.read(broker.deadLetters(unkeyed, group)))
                .extracting(Letters::text)
                .containsExactly("invalid");

        subscription.close();
        assertThatThrownBy(() -> broker.subscribe(Topics.of(unkeyed, Topic.text(keyed.name())), group, inbox))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(keyed.name());
        assertThat(broker.subscriptions()).isEmpty();
    }

    @Test
    @Order(2)
    default void patternPicksUpLaterTopicsAndNeverWaybillsOwn(Rig rig) {
        MessageBroker broker = rig.connect();
        String stem = rig.name("stem") + "-";
        String group = rig.name("group");
        Topic<String> early = Topic.text(stem + "early");
        broker.admin().declare(early);
        broker.admin().declare(Topic.text(stem + "early.2"));
        Inbox<String> inbox = new Inbox<>(rig);
        // The names of the topics that are derived from these would match too.
        Topics<String> pattern = Topics.matching(".*" + stem + "[a-z]+|waybill.*" + stem + ".*", Topic::text);
        Subscription subscription = broker.subscribe(
                pattern, SubscribeOptions.group(group).retry(RetryPolicy.attempts(1)), inbox.failing());
        broker.publish(early, "at once");
        broker.publish(early, "much later", DelayCases.muchLater());
        Letters.awaitWritten(rig, broker, 1);

        MessageBroker other = rig.connect();
        Topic<String> late = Topic.text(stem + "late").keyedBy(text -> "k").partitions(2);
        other.admin().declare(late, group);
        other.publishAll(late, List.of("first", "second"));

        assertThat(inbox.await(3))
                .extracting(Message::topic, Message::payload)
                .containsExactly(
                        tuple(early.name(), "at once"), tuple(late.name(), "first"), tuple(late.name(), "second"));
        rig.eventually(() -> assertThat(subscription.topics()).containsExactlyInAnyOrder(early.name(), late.name()));
    }

    @Test
    @Order(2)
    default void patternDropsADeletedTopicAndDoesNotBringItBack(Rig rig) {
        MessageBroker operator = rig.connect();
        Topic<String> topic = rig.textTopic();
        operator.admin().declare(topic);
        MessageBroker broker = rig.connect();
        Subscription subscription = broker.subscribe(
                Topics.matching(topic.name(), Topic::text), SubscribeOptions.broadcast(), message -> {});
        assertThat(subscription.topics()).containsExactly(topic.name());

        operator.admin().deleteTopic(topic.name());

        rig.eventually(() ->
                assertThat(subscription.topics()).as("the topics being read").isEmpty());
        assertThat(operator.admin().topics()).doesNotContain(topic.name());
        rig.eventually(() -> assertThat(broker.health().problems()).isEmpty());
    }
}

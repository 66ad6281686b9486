package dev.waybill.pubsub;

import static dev.waybill.SubscribeOptions.broadcast;
import static dev.waybill.SubscribeOptions.group;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.google.protobuf.ByteString;
import com.google.protobuf.util.Durations;
import com.google.pubsub.v1.PubsubMessage;
import com.google.pubsub.v1.PushConfig;
import com.google.pubsub.v1.SeekRequest;
import com.google.pubsub.v1.Subscription;
import dev.waybill.ConfigurationException;
import dev.waybill.Endpoint;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingNotSupportedException;
import dev.waybill.PublishOptions;
import dev.waybill.StartAt;
import dev.waybill.Topic;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** What Waybill creates on Pub/Sub, and how it gets on with what others have. */
class ResourcesTest extends PubSubCase {
    @Test
    void groupsNeverExpireAndKeepMessagesForAsLongAsTheServiceCan() {
        MessageBroker broker = connectAsIfReal();
        broker.admin().declare(KEYED, "billing");
        broker.admin().declare(Endpoint.of("quotes", String.class, String.class));

        assertThat(wire.sent(com.google.pubsub.v1.Topic.class))
                .extracting(topic -> Names.id(topic.getName()), com.google.pubsub.v1.Topic::getLabelsMap)
                .contains(
                        tuple("keyed", Map.of("waybill-keying", "keyed")),
                        tuple("waybill.dead.keyed.billing", Map.of("waybill-keying", "unkeyed")));
        assertThat(wire.sent(Subscription.class))
                .allMatch(
                        made -> made.hasExpirationPolicy()
                                && !made.getExpirationPolicy().hasTtl(),
                        "never expires")
                .allMatch(made -> made.getAckDeadlineSeconds() == 10 && !made.hasDeadLetterPolicy())
                .extracting(
                        made -> Names.id(made.getName()),
                        Subscription::getEnableMessageOrdering,
                        ResourcesTest::retention)
                .containsExactly(
                        tuple("keyed~billing", true, Duration.ofDays(31)),
                        tuple("waybill.dead.keyed.billing", false, Duration.ofDays(31)),
                        tuple("waybill.redeliver.keyed.billing~billing", false, Duration.ofDays(31)),
                        tuple("waybill.requests.quotes", false, Duration.ofMinutes(10)));
    }

    @Test
    void broadcastsAndInboxesExpireAndAreDeletedOnClose() {
        Endpoint<String, String> echo = Endpoint.of("echo", String.class, String.class);
        operator.respond(echo, Message::payload);
        MessageBroker broker = connect(builder -> builder.name("shop"));
        collect(broker, KEYED, broadcast());
        assertThat(broker.request(echo, "hello")).isEqualTo("hello");

        assertThat(wire.sent(Subscription.class))
                .allMatch(made -> made.getExpirationPolicy().getTtl().equals(Durations.fromDays(1)), "expires")
                .extracting(
                        made -> Names.id(made.getName()).replaceAll("[0-9a-f-]{36}$", "ID"), ResourcesTest::retention)
                .containsExactly(
                        tuple("private~~keyed~ID", Duration.ofHours(12)),
                        tuple("private~~waybill.replies.shop~ID", Duration.ofMinutes(10)));
        broker.close();
        eventually(() -> assertThat(
                        subscriptions().listSubscriptions("projects/" + project).iterateAll())
                .extracting(Subscription::getName)
                .containsExactly(subscription("waybill.requests.echo")));
    }

    @Test
    void namesThatPubSubForbidsWork() {
        for (String name : List.of("a", "2027", "google-ads", "_x")) {
            List<String> got = payloads(operator, Topic.text(name), group("1"));
            operator.publish(Topic.text(name), name);

            eventually(() -> assertThat(got).containsExactly(name));
            assertThat(subscriptions()
                            .getSubscription(subscription("wb~" + name + "~1"))
                            .getTopic())
                    .isEqualTo(topic("wb~" + name));
        }
    }

    @Test
    void plainClientsReadAndWriteABoundTopic() {
        topics().createTopic(topic("legacy+feed"));
        for (String id : List.of("theirs", "ours")) {
            subscriptions()
                    .createSubscription(subscription(id), topic("legacy+feed"), PushConfig.getDefaultInstance(), 0);
        }
        MessageBroker broker = connect(builder -> builder.name("shop")
                .option("bind.topic.plain", topic("legacy+feed"))
                .option("bind.group.billing", "ours"));
        List<Message<String>> got = collect(broker, PLAIN, group("billing"));

        broker.publish(PLAIN, "out", PublishOptions.defaults().id("m-1").header("tenant", "acme"));
        PubsubMessage read = subscriptions()
                .pull(subscription("theirs"), 1)
                .getReceivedMessages(0)
                .getMessage();
        PubsubMessage theirs = PubsubMessage.newBuilder()
                .setData(ByteString.copyFromUtf8("in"))
                .setOrderingKey("k")
                .putAttributes("colour", "red")
                .build();
        String id = topics().publish(topic("legacy+feed"), List.of(theirs)).getMessageIds(0);

        assertThat(read.getData().toStringUtf8()).isEqualTo("out");
        assertThat(read.getAttributesMap())
                .containsAllEntriesOf(Map.of(
                        "ce-specversion",
                        "1.0",
                        "ce-id",
                        "m-1",
                        "ce-source",
                        "shop",
                        "ce-type",
                        "plain",
                        "tenant",
                        "acme"));
        eventually(() -> assertThat(got)
                .extracting(Message::payload, Message::id, Message::key, Message::headers)
                .contains(tuple("in", id, Optional.of("k"), Map.of("colour", "red"))));
    }

    @Test
    void subscriptionThatCannotServeIsRefusedWithTheReason() {
        operator.admin().declare(KEYED);
        operator.admin().declare(PLAIN, "billing");
        subscriptions()
                .createSubscription(subscription("keyed~audit"), topic("keyed"), PushConfig.getDefaultInstance(), 0);
        MessageBroker broker = connect(builder -> builder.provision(false).option("bind.group.stray", "plain~billing"));

        Map.of(
                        "audit",
                        "lacks message ordering",
                        "stray",
                        "belongs to " + topic("plain"),
                        "absent",
                        subscription("keyed~absent"))
                .forEach((name, reason) -> assertThatThrownBy(() -> collect(broker, KEYED, group(name)))
                        .isInstanceOf(ConfigurationException.class)
                        .hasMessageContaining(reason));
    }

    @Test
    void deletedSubscriptionIsCreatedAgain() {
        List<String> got = payloads(operator, PLAIN, group("billing"));

        subscriptions().deleteSubscription(subscription("plain~billing"));

        eventually(
                () -> assertThat(topics().listTopicSubscriptions(topic("plain")).iterateAll())
                        .hasSize(1));
        operator.publish(PLAIN, "after");
        eventually(() -> assertThat(got).containsExactly("after"));
    }

    @Test
    void deletedTopicShowsInHealthUntilItsSubscriptionIsDeletedToo() {
        List<String> got = payloads(operator, PLAIN, group("billing"));

        topics().deleteTopic(topic("plain"));
        eventually(() -> assertThat(operator.health().problems()).anyMatch(problem -> problem.contains("cut off")));
        subscriptions().deleteSubscription(subscription("plain~billing"));

        eventually(() -> assertThat(operator.health().problems()).isEmpty());
        operator.publish(PLAIN, "after");
        eventually(() -> assertThat(got).containsExactly("after"));
    }

    @Test
    void groupStartsAtAnInstantOnATopicThatRetains() {
        createRetaining("plain");
        operator.admin().declare(PLAIN, "keeper");
        operator.publish(PLAIN, "before");
        Instant between = Instant.now().plusMillis(5);
        eventually(() -> assertThat(Instant.now()).isAfter(between.plusMillis(5)));
        operator.publish(PLAIN, "after");

        List<String> got =
                payloads(operator, PLAIN, group("late").concurrency(1).startAt(StartAt.instant(between)));

        eventually(() -> assertThat(got).containsExactly("after"));
    }

    @Test
    void onlyANewGroupOnATopicThatRetainsIsSoughtBack() {
        createRetaining("plain");
        MessageBroker broker = connectAsIfReal();

        broker.admin().declare(PLAIN, "billing");
        broker.admin().declare(PLAIN, "billing");
        broker.admin().declare(KEYED, "billing");

        assertThat(wire.sent(SeekRequest.class))
                .extracting(
                        SeekRequest::getSubscription,
                        SeekRequest::hasTime,
                        seek -> seek.getTime().getSeconds())
                .containsExactly(tuple(subscription("plain~billing"), true, 0L));
    }

    @Test
    void startThatCannotBeHonouredIsRefusedAndLeavesNoGroup() {
        createRetaining("keyed");
        for (Topic<String> topic : List.of(PLAIN, KEYED)) {
            assertThatThrownBy(() -> collect(operator, topic, group("late").startAt(StartAt.instant(Instant.EPOCH))))
                    .isInstanceOf(MessagingNotSupportedException.class);
            assertThat(topics().listTopicSubscriptions(topic(topic.name())).iterateAll())
                    .isEmpty();
        }
    }

    private void createRetaining(String id) {
        topics().createTopic(com.google.pubsub.v1.Topic.newBuilder()
                .setName(topic(id))
                .setMessageRetentionDuration(Durations.fromDays(1))
                .build());
    }

    private static Duration retention(Subscription subscription) {
        return Duration.ofSeconds(subscription.getMessageRetentionDuration().getSeconds());
    }
}

package dev.waybill.pubsub;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.pubsub.v1.GetTopicRequest;
import com.google.pubsub.v1.ListTopicsRequest;
import com.google.pubsub.v1.ListTopicsResponse;
import com.google.pubsub.v1.Subscription;
import dev.waybill.Admin;
import dev.waybill.BrokerAccessException;
import dev.waybill.ConfigurationException;
import dev.waybill.GroupDescription;
import dev.waybill.MessageBroker;
import dev.waybill.NoSubscribersException;
import dev.waybill.PublishOptions;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.spi.Catalog;
import dev.waybill.spi.Destination;
import io.grpc.Status;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CatalogTest extends PubSubCase {
    private static Set<Destination> rungs(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> new Destination("rung-" + i, Destination.Kind.REDELIVERIES, false, 1))
                .collect(Collectors.toSet());
    }

    @Test
    void namesThatHadToBeChangedAreListedAsTheyWereGivenAndLeaveNothingBehind() {
        String longTopic = "t".repeat(200);
        String longGroup = "G".repeat(100);
        Admin admin = operator.admin();
        admin.declare(Topic.text("9a"), "9a", "billing");
        admin.declare(Topic.text(longTopic), longGroup);

        assertThat(admin.topics()).containsExactly("9a", longTopic);
        assertThat(admin.groups()).extracting(GroupDescription::name).containsExactly("9a", "billing", longGroup);

        admin.topics().forEach(admin::deleteTopic);
        assertThat(topics().listTopics("projects/" + project).iterateAll()).isEmpty();
        assertThat(subscriptions().listSubscriptions("projects/" + project).iterateAll())
                .isEmpty();
    }

    @Test
    void anothersSubscriptionGoesByItsFullNameUnlessItIsBound() {
        operator.admin().declare(PLAIN);
        subscriptions()
                .createSubscription(Subscription.newBuilder()
                        .setName(subscription("legacy"))
                        .setTopic(topic("plain"))
                        .build());
        operator.subscribe(PLAIN, SubscribeOptions.broadcast(), message -> {});
        operator.publish(PLAIN, "kept");

        assertThat(connect(builder -> builder.option("bind.group.billing", "legacy"))
                        .admin()
                        .groups("plain"))
                .extracting(GroupDescription::name)
                .containsExactly("billing");
        assertThat(operator.admin().groups("plain"))
                .extracting(GroupDescription::name)
                .containsExactly(subscription("legacy"));

        operator.admin().deleteGroup("plain", subscription("legacy"));
        assertThatThrownBy(() -> operator.publish(PLAIN, "dropped")).isInstanceOf(NoSubscribersException.class);
    }

    @Test
    void bindingCannotDeleteAnotherTopicsSubscription() {
        operator.admin().declare(PLAIN);
        operator.admin().declare(KEYED, "billing");
        Admin bound = connect(builder -> builder.option("bind.group.billing", "keyed~billing"))
                .admin();

        assertThatThrownBy(() -> bound.deleteGroup("plain", "billing")).isInstanceOf(ConfigurationException.class);
        assertThat(operator.admin().groups("keyed")).hasSize(1);
    }

    @Test
    void listGoesOnPastAShortPage() {
        List.of("aaa", "bbb", "ccc").forEach(name -> topics().createTopic(topic(name)));
        ListTopicsResponse first = topics().listTopicsCallable()
                .call(ListTopicsRequest.newBuilder()
                        .setProject("projects/" + project)
                        .setPageSize(1)
                        .build());
        wire.rewrite(ListTopicsResponse.class, page -> page.getTopicsCount() == 3 ? first : page);

        assertThat(connect().admin().topics()).containsExactly("aaa", "bbb", "ccc");
        assertThat(wire.sent(ListTopicsRequest.class)).hasSize(2);
    }

    @Test
    void lookOutForAbsentTopicsSparesTheQuota() {
        Catalog catalog = connectAsIfReal().unwrap(Catalog.class).orElseThrow();
        int gets = wire.sent(GetTopicRequest.class).size();

        IntStream.range(0, 50)
                .forEach(again -> assertThat(catalog.existing(rungs(20))).isEmpty());

        assertThat(wire.sent(ListTopicsRequest.class)).hasSizeBetween(1, 5);
        assertThat(wire.sent(GetTopicRequest.class)).hasSize(gets);
    }

    @Test
    void topicThatWasDeletedSinceTheListingDoesNotExist() {
        topics().createTopic(topic("rung-0"));
        Catalog catalog = connectAsIfReal().unwrap(Catalog.class).orElseThrow();
        assertThat(catalog.existing(rungs(2))).containsExactly("rung-0");

        topics().deleteTopic(topic("rung-0"));

        assertThat(catalog.existing(rungs(2))).isEmpty();
    }

    @Test
    void withoutTheRightToListEachAbsentTopicIsAskedAboutRarely() {
        wire.fail(Status.PERMISSION_DENIED, ListTopicsRequest.class);
        MessageBroker broker = connectAsIfReal();
        Catalog catalog = broker.unwrap(Catalog.class).orElseThrow();
        int gets = wire.sent(GetTopicRequest.class).size();

        IntStream.range(0, 50)
                .forEach(again -> assertThat(catalog.existing(rungs(20))).isEmpty());

        assertThat(wire.sent(GetTopicRequest.class)).hasSize(gets + 20);
        assertThatThrownBy(broker.admin()::topics)
                .isInstanceOf(BrokerAccessException.class)
                .hasMessageContaining("pubsub.topics.list");
    }

    @Test
    void subscriberThatMayNotListStillRelaysWhatAPublisherLeftBehind() {
        wire.fail(Status.PERMISSION_DENIED, ListTopicsRequest.class);
        List<String> got = payloads(connect(), PLAIN, SubscribeOptions.group("billing"));

        operator.publish(PLAIN, "later", PublishOptions.defaults().delay(Duration.ofSeconds(2)));
        operator.close();

        eventually(() -> assertThat(got).contains("later"));
    }
}

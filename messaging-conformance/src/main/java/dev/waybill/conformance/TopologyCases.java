package dev.waybill.conformance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.ConfigurationException;
import dev.waybill.Endpoint;
import dev.waybill.InvalidMessageException;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.PublishOptions;
import dev.waybill.Topic;
import dev.waybill.conformance.Call.Op;
import dev.waybill.spi.TransportException.Fault;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The broker's record of a topic is the truth, and nothing is created unless that is allowed. */
interface TopologyCases {
    @Test
    default void disagreementAboutKeyingIsAnError(Rig rig) {
        Topic<String> unkeyed = rig.textTopic();
        Topic<String> keyed = rig.textTopic().keyedBy(text -> "k");
        MessageBroker creator = rig.connect();
        creator.admin().declare(unkeyed, rig.name("group"));
        creator.admin().declare(keyed, rig.name("group"));

        for (MessageBroker broker : List.of(creator, rig.connect())) {
            for (Topic<String> wrong : List.of(unkeyed.keyedBy(text -> "k"), Topic.text(keyed.name()))) {
                assertThatThrownBy(() -> broker.publish(wrong, "x"))
                        .isInstanceOf(ConfigurationException.class)
                        .hasMessageContaining(wrong.name());
                assertThatThrownBy(() -> rig.inbox(broker, wrong))
                        .isInstanceOf(ConfigurationException.class)
                        .hasMessageContaining(wrong.name());
            }
            assertThat(broker.publish(keyed, "x").topic()).isEqualTo(keyed.name());
        }
    }

    @Test
    default void keyIsNeededOnAKeyedTopicAndRefusedOnAnUnkeyedOne(Rig rig) {
        MessageBroker broker = rig.connect();

        assertThatThrownBy(() -> broker.publish(rig.textTopic().keyed(), "x"))
                .isInstanceOf(InvalidMessageException.class);
        assertThatThrownBy(() -> broker.publish(
                        rig.textTopic(), "x", PublishOptions.defaults().key("k")))
                .isInstanceOf(InvalidMessageException.class);
    }

    @Test
    default void existingTopicKeepsItsPartitions(Rig rig) {
        MessageBroker creator = rig.connect();
        Feed feed = new Feed(rig, rig.keyedTopic().partitions(3));
        Group group = rig.group(feed).declare(creator);
        MessageBroker other = rig.connect();
        List<Item> items =
                IntStream.range(0, 20).mapToObj(i -> feed.next("k" + i)).toList();

        other.publishAll(feed.topic().partitions(7), items);
        items.forEach(feed::confirm);
        feed.publishMarkers(creator);

        assertThat(rig.tap(other).declared(feed.topic()).layout())
                .isEqualTo(rig.tap(creator).declared(feed.topic()).layout());
        group.join(creator);
        group.awaitAll().assertFaultless();
    }

    @Test
    default void instancesMayRaceToCreateATopicAndAGroup(Rig rig) throws Exception {
        Feed feed = rig.feed();
        Group group = rig.group(feed);
        Gate start = rig.gate();
        List<MessageBroker> brokers = Stream.generate(rig::connect).limit(3).toList();
        List<Future<?>> races = new ArrayList<>();
        brokers.forEach(broker -> races.add(rig.start(() -> {
            start.passRegardless();
            group.declare(broker);
            feed.publish(broker, rig.label(broker));
        })));

        start.awaitArrivals(brokers.size());
        start.open();
        for (Future<?> race : races) {
            rig.result(race);
        }

        group.join(brokers.get(0));
        group.awaitAll().assertFaultless();
    }

    @Test
    default void withoutProvisioningAMissingTopicIsNamedAndNotCreated(Rig rig) {
        MessageBroker broker = rig.connect(builder -> builder.provision(false));
        Topic<String> topic = rig.textTopic();

        List<Runnable> uses = List.of(
                () -> broker.publish(topic, "x"),
                () -> rig.inbox(broker, topic),
                () -> broker.admin().declare(topic));
        assertThat(uses)
                .allSatisfy(use -> assertThatThrownBy(use::run)
                        .isInstanceOf(ConfigurationException.class)
                        .hasMessageContaining(topic.name()));

        // Had any of those created it, this would disagree about its keying.
        rig.connect().admin().declare(topic.keyed());
    }

    @Test
    default void withoutProvisioningWhatWasDeclaredAheadIsEnough(Rig rig) {
        Feed feed = rig.feed();
        MessageBroker operator = rig.connect();
        Group group = rig.group(feed).declare(operator);
        Endpoint<String, String> echo = RequestCases.endpoint(rig);
        operator.admin().declare(echo);
        MessageBroker broker = rig.connect(builder -> builder.provision(false));

        group.join(broker);
        feed.publish(broker, 4, 2);
        broker.respond(echo, Message::payload);

        assertThat(broker.request(echo, "question")).isEqualTo("question");
        group.awaitAll().assertFaultless();
    }

    @Test
    default void topicWaitRidesOutATopicThatComesLate(Rig rig) throws Exception {
        MessageBroker broker = rig.connect(builder -> builder.provision(false).topicWait(rig.patience()));
        Feed feed = rig.feed();
        Group group = rig.group(feed);
        Sabotage looks = rig.tap(broker).fail(Fault.MISSING, 1, call -> call.is(Op.DECLARE, feed.topic()));

        Future<?> joining = rig.start(() -> group.join(broker));
        rig.await("the topic has been looked for", () -> looks.hits() == 1);
        group.declare(rig.connect());
        rig.result(joining);

        feed.publish(broker, 4, 2);
        group.awaitAll().assertFaultless();
    }
}

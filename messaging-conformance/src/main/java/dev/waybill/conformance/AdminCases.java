package dev.waybill.conformance;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.waybill.Admin;
import dev.waybill.Capability;
import dev.waybill.ConfigurationException;
import dev.waybill.Endpoint;
import dev.waybill.GroupDescription;
import dev.waybill.GroupDescription.State;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.Need;
import dev.waybill.Position;
import dev.waybill.StartAt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import dev.waybill.TopicDescription;
import dev.waybill.TopicDescription.Partition;
import dev.waybill.spi.Layout;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** An operator can see what is on the broker, remove it, and create it ahead. */
interface AdminCases {
    /** It starts early, since listing every group takes longer as the other cases leave theirs behind. */
    @Test
    @Order(0)
    default void topicsAndGroupsAreListedWithTheirState(Rig rig) {
        Failing failing = new Failing(rig, "dead");
        String topic = failing.topic.name();
        String absent = rig.name("absent");
        failing.broker.admin().declare(failing.topic, absent);
        rig.inbox(failing.broker, failing.topic, SubscribeOptions.broadcast());
        Admin admin = rig.connect().admin();

        assertThat(admin.topics()).contains(topic).isSorted().noneMatch(name -> name.startsWith("waybill."));
        assertThat(admin.groups(topic)).extracting(GroupDescription::name).containsExactly(absent, failing.group);
        assertThat(admin.groups())
                .noneMatch(group -> group.topic().startsWith("waybill."))
                .extracting(GroupDescription::topic, GroupDescription::name)
                .containsSequence(tuple(topic, absent), tuple(topic, failing.group));
        assertState(admin, topic, absent, State.STOPPED, 0);
        rig.eventually(() -> assertState(admin, topic, failing.group, State.RUNNING, 1));

        failing.broker.stop(failing.group);
        assertState(admin, topic, failing.group, State.STOPPED, 0);
    }

    @Test
    default void descriptionAndLagAgreeWithWhatWasPublished(Rig rig) {
        MessageBroker broker = rig.connect();
        Feed feed = new Feed(rig, rig.keyedTopic().partitions(3));
        String topic = feed.topic().name();
        Group group = rig.group(feed).declare(broker);
        Group idle = rig.group(feed).declare(broker);
        List<Position> positions = IntStream.range(0, 12)
                .mapToObj(i -> feed.publish(broker, "k" + i))
                .flatMap(receipt -> receipt.position().stream())
                .toList();
        Admin admin = rig.connect().admin();

        TopicDescription description = admin.describe(topic);
        Layout layout = rig.tap(broker).declared(feed.topic()).layout();
        assertThat(description)
                .extracting(TopicDescription::name, TopicDescription::keyed, TopicDescription::maxMessageBytes)
                .containsExactly(topic, Optional.of(true), layout.maxMessageBytes());
        assertThat(description.partitions())
                .allSatisfy(partition -> assertThat(partition.replicas()).containsAll(partition.inSyncReplicas()))
                .extracting(Partition::number)
                .isEqualTo(IntStream.range(0, layout.partitions()).boxed().toList());
        for (Position position : positions) {
            Partition partition = description.partitions().get(position.partition());
            assertThat(position.offset())
                    .isBetween(partition.start().orElse(0), partition.end().orElse(Long.MAX_VALUE) - 1);
        }
        description.partitions().stream()
                .flatMapToLong(partition -> partition.published().stream())
                .reduce(Long::sum)
                .ifPresent(published ->
                        assertThat(published).as("messages published").isEqualTo(12));

        Subscription subscription = group.join(broker);
        group.awaitAll();
        subscription.close();
        if (!broker.supports(Capability.LAG)) {
            assertThat(admin.lag(topic, idle.name()).total()).isEmpty();
            return;
        }
        rig.eventually(() -> assertThat(admin.lag(topic, group.name()).total())
                .as("lag when caught up")
                .hasValue(0));
        rig.eventually(() -> assertThat(admin.lag(topic, idle.name()).total())
                .as("lag when behind")
                .hasValue(12));
        Map<Integer, Long> lag = admin.lag(topic, idle.name()).partitions();
        if (!lag.equals(Map.of(0, 12L))) { // Some brokers count only the whole.
            assertThat(lag)
                    .containsAllEntriesOf(positions.stream().collect(groupingBy(Position::partition, counting())));
        }
    }

    @Test
    default void absentTopicOrGroupIsNamedAndNotCreated(Rig rig) {
        Admin admin = rig.connect().admin();
        String topic = rig.textTopic().name();
        admin.declare(Topic.text(topic));
        String absent = rig.name("absent");

        List<ThrowingCallable> uses = List.of(
                () -> admin.describe(absent),
                () -> admin.groups(absent),
                () -> admin.lag(absent, "group"),
                () -> admin.lag(topic, absent),
                () -> admin.deleteGroup(topic, absent),
                () -> admin.deleteTopic(absent));

        assertThat(uses)
                .allSatisfy(use -> assertThatThrownBy(use)
                        .isInstanceOf(ConfigurationException.class)
                        .hasMessageContaining(absent));
        assertThat(admin.topics()).doesNotContain(absent);
        assertThat(admin.groups(topic)).isEmpty();
    }

    @Test
    @Order(2)
    default void deletedGroupLosesItsPlaceAndItsDeadLettersOnThatTopicAlone(Rig rig) {
        Failing failing = new Failing(rig, "dead");
        MessageBroker broker = failing.broker;
        String topic = failing.topic.name();
        Topic<String> other = rig.textTopic();
        broker.admin().declare(other, failing.group);
        broker.publish(other, "kept");
        Admin admin = rig.connect().admin();
        assertRefusedWhileRunning(
                rig, admin, topic, () -> admin.deleteGroup(topic, failing.group), () -> admin.deleteTopic(topic));
        broker.stop(failing.group);
        broker.publish(failing.topic, "unsettled");

        admin.deleteGroup(topic, failing.group);

        assertThat(admin.groups(topic)).as("groups after the deletion").isEmpty();
        SubscribeOptions fromNow = SubscribeOptions.group(failing.group).startAt(StartAt.latest());
        Inbox<String> again = rig.inbox(broker, failing.topic, fromNow);
        broker.publish(failing.topic, "new");
        assertThat(again.awaitFirst().payload()).isEqualTo("new");
        assertThat(Letters.read(failing.letters())).isEmpty();
        assertThat(rig.inbox(broker, other, fromNow).awaitFirst().payload()).isEqualTo("kept");
    }

    @Test
    @Order(2)
    default void deletedTopicTakesItsMessagesAlongAndCanBeMadeAfresh(Rig rig) {
        Topic<String> old = rig.textTopic();
        String group = rig.name("group");
        Instant due = DelayCases.leaveDelayed(rig, old, group);
        MessageBroker broker = rig.connect();
        broker.publish(old, "stored");

        broker.admin().deleteTopic(old.name());

        assertThat(broker.admin().topics()).doesNotContain(old.name());
        Topic<String> fresh = old.keyedBy(text -> "k").partitions(2);
        Inbox<String> inbox = rig.inbox(broker, fresh, SubscribeOptions.group(group));
        rig.awaitTime(due);
        broker.publish(fresh, "marker", DelayCases.afterMillis(100));
        inbox.awaitPayload("marker");
        assertThat(inbox.payloads()).containsExactly("marker");
    }

    @Test
    @Order(2)
    default void declaredNeedsAreEnoughWithoutProvisioning(Rig rig) {
        Topic<String> topic = rig.textTopic();
        String group = rig.name("group");
        SubscribeOptions options = SubscribeOptions.group(group).retry(DurableRetryCases.durably(2));
        Endpoint<String, String> echo = RequestCases.endpoint(rig);
        List<Need> needs = List.of(
                new Need.Publish(topic),
                new Need.Delay(topic, Duration.ofMillis(500)),
                new Need.Subscribe(topic, options),
                new Need.ManageDeadLetters(topic, group),
                new Need.Request(echo),
                new Need.Respond(echo));
        MessageBroker broker = rig.connect(builder -> builder.provision(false));
        assertThatThrownBy(() -> broker.admin().declare(needs))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(topic.name());
        try (MessageBroker operator = rig.connect()) {
            operator.admin().declare(needs);
        }

        broker.admin().declare(needs);
        broker.publish(topic, "delayed", DelayCases.afterMillis(200));
        Inbox<String> inbox = new Inbox<>(rig);
        broker.subscribe(topic, options, inbox.failing());
        broker.respond(echo, Message::payload);

        assertThat(broker.request(echo, "question")).isEqualTo("question");
        Letters.awaitWritten(rig, broker, 1);
        assertThat(broker.deadLetters(topic, group).replay()).isEqualTo(1);
        assertThat(inbox.await(3)).extracting(Message::attempt).startsWith(1, 2, 1);
    }

    /** For a topic whose first group is running. A broker that cannot tell is not asked. */
    static void assertRefusedWhileRunning(Rig rig, Admin admin, String topic, ThrowingCallable... changes) {
        rig.eventually(() -> assertThat(admin.groups(topic).get(0).state())
                .as("a running group's state")
                .isNotEqualTo(State.STOPPED));
        if (admin.groups(topic).get(0).state() == State.RUNNING) {
            assertThat(changes)
                    .allSatisfy(change -> assertThatThrownBy(change)
                            .isInstanceOf(ConfigurationException.class)
                            .hasMessageContaining("running"));
        }
    }

    private static void assertState(Admin admin, String topic, String name, State state, int members) {
        assertThat(admin.groups(topic))
                .filteredOn(group -> group.name().equals(name))
                .singleElement()
                .satisfies(group -> {
                    assertThat(group.state()).isIn(state, State.UNKNOWN);
                    assertThat(group.members().orElse(members)).as("members").isEqualTo(members);
                });
    }
}

package dev.waybill.nats;

import static dev.waybill.nats.Fixture.collect;
import static dev.waybill.nats.Fixture.eventually;
import static dev.waybill.nats.Fixture.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.Admin;
import dev.waybill.ConfigurationException;
import dev.waybill.GroupDescription;
import dev.waybill.GroupDescription.State;
import dev.waybill.MessageBroker;
import dev.waybill.Position;
import dev.waybill.StartAt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.api.DeliverPolicy;
import io.nats.client.api.KeyValueConfiguration;
import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What listing, seeking and deleting do to streams and consumers. */
class AdminTest {
    @AutoClose
    private static final Fixture nats = new Fixture();

    private final String name = Fixture.fresh();
    private final Topic<String> topic = Topic.text(name);
    private final MessageBroker broker = nats.connect();
    private final Admin admin = broker.admin();

    @Test
    void otherClientsStreamsAreTopicsAndTheirBucketsAreNot() throws Exception {
        nats.addStream(name, name + ".>");
        nats.plain()
                .keyValueManagement()
                .create(KeyValueConfiguration.builder().name(name).build());
        admin.declare(Topic.text("KV_own." + name));

        assertThat(admin.topics()).filteredOn(each -> each.contains(name)).containsExactly("KV_own." + name, name);
    }

    @Test
    void pausedInstancesAreCountedByTheirLeases() throws Exception {
        broker.subscribe(topic, "eu.billing", message -> {}).pause();
        broker.subscribe(topic, SubscribeOptions.broadcast(), message -> {});
        nats.connect().subscribe(topic, "eu.billing", message -> {}).pause();

        assertThat(admin.groups(name))
                .containsExactly(new GroupDescription(name, "eu.billing", State.RUNNING, OptionalInt.of(2)));
        assertThat(nats.leases(name))
                .filteredOn(lease -> lease.contains(".eu~billing.member."))
                .hasSize(2);
    }

    @Test
    void seekMovesOnlyTheNamedPartitionAndLeavesNothingPending() throws Exception {
        Topic<String> keyed = topic.keyedBy(text -> text).partitions(2);
        admin.declare(keyed, "g");
        broker.publishAll(keyed, numbers(0, 20));
        long others = admin.lag(name, "g").partitions().get(1);
        try (Member member = new Member(nats.transport(), new Destination(name, Kind.TOPIC, true, 2), "g")) {
            member.claim().take(1);
        }

        admin.seek(name, "g", List.of(new Position(0, 1_000)));

        assertThat(admin.lag(name, "g").partitions().values()).containsExactly(0L, others);
        assertThat(nats.manage().getConsumerNames(name)).containsExactlyInAnyOrder("g~0", "g~1");
    }

    @Test
    void seekThatDiedWithTheConsumerDeletedHoldsOffTrimmingAndIsFinishedByAnyone() throws Exception {
        admin.declare(topic, "g");
        broker.publishAll(topic, numbers(0, 10));
        addBookmark("g", 5);
        nats.manage().deleteConsumer(name, "g");

        broker.subscribe(topic, SubscribeOptions.group("fast").startAt(StartAt.latest()), message -> {});
        eventually(() -> assertThat(nats.stored(name)).isEqualTo(6));
        assertThat(admin.groups(name)).map(GroupDescription::name).containsExactly("fast", "g");
        List<String> got =
                collect(nats.connect(builder -> builder.provision(false)), topic, SubscribeOptions.group("g"));

        eventually(() -> assertThat(got).containsExactlyInAnyOrderElementsOf(numbers(4, 10)));
        assertThat(nats.manage().getConsumerNames(name)).containsExactlyInAnyOrder("fast", "g");
    }

    @Test
    void seekThatDiedWithTheConsumerThereChangesNothing() throws Exception {
        broker.publishAll(topic, numbers(0, 10));
        nats.transport().declareGroup(new Destination(name, Kind.TOPIC, false, 1), "g", StartAt.latest(), true);
        addBookmark("g", 1);

        Subscription running = broker.subscribe(topic, "g", message -> {});
        eventually(() -> assertThat(nats.stored(name)).isOne());
        running.close();
        assertThat(nats.manage().getConsumerInfo(name, "g").getDelivered().getConsumerSequence())
                .isZero();

        admin.deleteGroup(name, "g");
        assertThat(nats.manage().getConsumerNames(name)).isEmpty();
    }

    @Test
    void partOfAStreamHasItsOwnGroupsAndIsNeverDeleted() throws Exception {
        nats.addStream(name, name + ".*");
        Admin bound = nats.connect(builder -> builder.option("bind.topic.a", name + "/" + name + ".a")
                        .option("bind.topic.b", name + "/" + name + ".b"))
                .admin();
        bound.declare(Topic.text("a"), "first");
        bound.declare(Topic.text("b"), "second");

        assertThat(bound.groups("a")).map(GroupDescription::name).containsExactly("first");
        bound.deleteGroup("a", "first");
        assertThatThrownBy(() -> bound.deleteTopic("a"))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(name);
        assertThat(bound.groups("b")).map(GroupDescription::name).containsExactly("second");
    }

    @Test
    void boundGroupBelongsOnlyToThePartsThatItsConsumerReads() throws Exception {
        nats.addStream(name, name + ".*");
        MessageBroker bound = nats.connect(builder -> builder.option("bind.topic.eu", name + "/" + name + ".eu")
                .option("bind.topic.us", name + "/" + name + ".us")
                .option("bind.group.billing", "WORKERS"));
        Admin parts = bound.admin();
        parts.declare(Topic.text("eu"), "billing");
        bound.publish(Topic.text("eu"), "kept");

        assertThat(parts.groups("us")).isEmpty();
        assertThatThrownBy(() -> parts.deleteGroup("us", "billing")).isInstanceOf(ConfigurationException.class);
        assertThatThrownBy(() -> parts.seek("us", "billing", StartAt.latest()))
                .isInstanceOf(ConfigurationException.class);
        assertThatThrownBy(() -> bound.subscribe(Topic.text("us"), "billing", message -> {}))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("WORKERS", name + ".us");

        assertThat(parts.groups("eu")).map(GroupDescription::name).containsExactly("billing");
        assertThat(nats.manage().getConsumerInfo(name, "WORKERS").getNumPending())
                .isOne();
    }

    @Test
    void subjectsOverlapIfOneMessageCouldMatchBoth() {
        assertThat(List.of("a.b.c", "a.*.c", "*.b.*", "a.>", ">", "a.b.>")).allMatch(Address.of("S/a.b.*")::overlaps);
        assertThat(List.of("a.b", "a.c.*", "a.b.c.d", "a.b.c.>", "b.>", "*"))
                .noneMatch(Address.of("S/a.b.*")::overlaps);
        assertThat(List.of("a", "a.b.c"))
                .filteredOn(Address.of("S/a.>")::overlaps)
                .containsExactly("a.b.c");
    }

    @Test
    void streamIsNotDeletedUnderTheGroupsOfItsParts() throws Exception {
        nats.addStream(name, name + ".*");
        Admin part = nats.connect(builder -> builder.option("bind.topic.eu", name + "/" + name + ".eu"))
                .admin();
        part.declare(Topic.text("eu"), "billing");

        assertThatThrownBy(() -> admin.deleteTopic(name))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("billing+");

        part.deleteGroup("eu", "billing");
        admin.deleteTopic(name);
        assertThat(nats.manage().getStreamNames()).doesNotContain(name);
    }

    private void addBookmark(String consumer, long first) throws Exception {
        nats.manage()
                .addOrUpdateConsumer(
                        name,
                        ConsumerConfiguration.builder(nats.manage()
                                        .getConsumerInfo(name, consumer)
                                        .getConsumerConfiguration())
                                .name(null)
                                .durable(consumer + "+seek")
                                .deliverPolicy(DeliverPolicy.ByStartSequence)
                                .startSequence(first)
                                .build());
    }
}

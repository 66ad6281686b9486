package dev.waybill.nats;

import static dev.waybill.nats.Fixture.collect;
import static dev.waybill.nats.Fixture.eventually;
import static dev.waybill.nats.Fixture.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.Endpoint;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingObserver;
import dev.waybill.PublishException;
import dev.waybill.StartAt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Transport;
import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.api.DeliverPolicy;
import io.nats.client.api.DiscardPolicy;
import io.nats.client.api.StreamConfiguration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What is removed, what is kept and what is left behind. */
class StorageTest {
    @AutoClose
    private static final Fixture nats = new Fixture();

    private final String name = Fixture.fresh();
    private final Topic<String> topic = Topic.text(name);
    private final Queue<MessagingObserver.Loss> losses = new ConcurrentLinkedQueue<>();
    private final MessageBroker broker = nats.connect(builder -> builder.observer(new MessagingObserver() {
        @Override
        public void onMessageLost(Loss loss) {
            losses.add(loss);
        }
    }));

    @Test
    void storageShrinksOnlyAsFarAsTheSlowestGroup() throws Exception {
        Topic<String> keyed = topic.keyedBy(text -> "k" + text.length()).partitions(8);
        broker.admin().declare(keyed, "fast");
        broker.publishAll(keyed, numbers(0, 100));
        broker.subscribe(keyed, SubscribeOptions.group("slow").startAt(StartAt.latest()), message -> {})
                .close();
        broker.publishAll(keyed, numbers(100, 300));

        List<String> fast = collect(broker, keyed, SubscribeOptions.group("fast"));
        eventually(() -> assertThat(fast).hasSize(300));
        eventually(() -> assertThat(nats.stored(name)).isEqualTo(200));

        List<String> slow = collect(broker, keyed, SubscribeOptions.group("slow"));
        eventually(() -> assertThat(slow).isEqualTo(numbers(100, 300)));
        eventually(() -> assertThat(nats.stored(name)).isEqualTo(1));
        assertThat(losses).isEmpty();
    }

    @Test
    void trimmingSparesWhatIsUnacknowledged() throws Exception {
        broker.admin().declare(topic, "g");
        broker.publishAll(topic, numbers(0, 100));
        Destination destination = new Destination(name, Kind.TOPIC, false, 1);
        try (Member first = new Member(nats.transport(), destination, "g")) {
            first.take(100);
            first.settle(0, 50);
            first.settle(51, 100);
            eventually(() -> assertThat(nats.stored(name)).isLessThanOrEqualTo(50));
        }

        try (Member second = new Member(nats.transport(), destination, "g")) {
            assertThat(second.take(1)).containsExactly("50");
        }
    }

    @Test
    void trimmingWaitsForAHalfDeclaredGroupTheLockAndAConsumerThatItWouldHarm() throws Exception {
        Topic<String> keyed = topic.keyedBy(text -> text).partitions(2);
        Topic<String> locked = Topic.text(name + "-locked");
        Topic<String> shared = Topic.text(name + "-shared");
        Topic<String> free = Topic.text(name + "-free");
        Transport transport = nats.transport();
        List<Member> members = new ArrayList<>();
        for (Topic<String> each : List.of(keyed, locked, shared, free)) {
            Destination destination = new Destination(each.name(), Kind.TOPIC, each.isKeyed(), 2);
            broker.publishAll(each, numbers(0, 10));
            transport.declareGroup(destination, "g", StartAt.latest(), true);
        }
        nats.manage()
                .addOrUpdateConsumer(
                        shared.name(),
                        ConsumerConfiguration.builder()
                                .durable("unfiltered")
                                .deliverPolicy(DeliverPolicy.New)
                                .build());
        Transport trimming = nats.transport();
        for (Topic<String> each : List.of(keyed, locked, shared, free)) {
            lock(locked);
            members.add(new Member(trimming, new Destination(each.name(), Kind.TOPIC, each.isKeyed(), 2), "g"));
            if (each == keyed) {
                nats.manage().deleteConsumer(name, "g~1");
            }
        }

        // The free topic shrinking twice shows that a whole round has passed over the others.
        for (int rounds = 0; rounds < 2; rounds++) {
            eventually(() -> {
                lock(locked);
                assertThat(nats.stored(free.name())).isEqualTo(1);
            });
            broker.publish(free, "more");
            members.get(3).take(rounds + 1);
            members.get(3).settle(rounds, rounds + 1);
        }
        assertThat(nats.stored(name)).isEqualTo(10);
        assertThat(nats.stored(locked.name())).isEqualTo(10);
        if (nats.plain().getServerInfo().isOlderThanVersion("2.10.0")) {
            assertThat(nats.stored(shared.name())).isEqualTo(10);
        }
        members.forEach(Member::close);
    }

    @Test
    void halfDeclaredGroupIsFinishedFromTheSameStart() throws Exception {
        Topic<String> keyed = topic.keyedBy(text -> text).partitions(4);
        SubscribeOptions latest = SubscribeOptions.group("g").startAt(StartAt.latest());
        broker.publishAll(keyed, numbers(0, 20));
        broker.subscribe(keyed, latest, message -> {}).close();
        nats.manage().deleteConsumer(name, "g~2");
        nats.manage().deleteConsumer(name, "g~3");
        broker.publishAll(keyed, numbers(20, 60));

        List<String> got = collect(broker, keyed, latest);

        eventually(() -> assertThat(got).containsExactlyInAnyOrderElementsOf(numbers(20, 60)));
    }

    @Test
    void killedBroadcastAndInboxLeaveNothing() throws Exception {
        Endpoint<String, String> echo = Endpoint.of(name, String.class, String.class);
        broker.respond(echo, request -> request.payload());
        Relay relay = nats.relay();
        MessageBroker doomed = nats.connect(builder -> builder.url(relay.url()));
        doomed.subscribe(topic, SubscribeOptions.broadcast(), message -> {});
        assertThat(doomed.request(echo, "x")).isEqualTo("x");
        assertThat(nats.manage().getConsumerNames(name)).isNotEmpty();

        relay.cut();

        eventually(() -> assertThat(nats.manage().getConsumerNames(name)).isEmpty());
        assertThat(nats.manage().getStreamNames()).noneMatch(stream -> stream.contains("replies"));
    }

    @Test
    void pausedBroadcastKeepsItsPlaceAndAClosedOneGoesAtOnce() throws Exception {
        List<String> got = new CopyOnWriteArrayList<>();
        var copy = broker.subscribe(
                topic, SubscribeOptions.broadcast().concurrency(1), message -> got.add(message.payload()));
        List<String> first = nats.manage().getConsumerNames(name);
        copy.pause();
        List<String> group = collect(broker, topic, SubscribeOptions.group("g"));
        broker.publishAll(topic, numbers(0, 100));
        eventually(() -> assertThat(group).hasSize(100));
        eventually(() -> assertThat(nats.manage().getConsumerNames(name)).doesNotContainAnyElementsOf(first));

        copy.resume();

        eventually(() -> assertThat(got).containsExactlyInAnyOrderElementsOf(numbers(0, 100)));
        copy.close();
        assertThat(nats.manage().getConsumerNames(name)).containsExactly("g");
        assertThat(losses).isEmpty();
    }

    @Test
    void limitThatOvertakesAGroupIsReported() throws Exception {
        for (Topic<String> each : List.of(topic, Topic.text(name + "-keyed").keyedBy(text -> text))) {
            broker.admin().declare(each, "g");
            nats.manage()
                    .updateStream(StreamConfiguration.builder(nats.config(each.name()))
                            .discardPolicy(DiscardPolicy.Old)
                            .maxMessages(3)
                            .build());
            broker.publishAll(each, numbers(0, 10));

            List<String> got = collect(broker, each, SubscribeOptions.group("g"));

            eventually(() -> assertThat(got).containsExactlyInAnyOrder("7", "8", "9"));
            eventually(() -> assertThat(losses)
                    .filteredOn(loss -> loss.topic().equals(each.name()))
                    .singleElement()
                    .matches(loss -> loss.reason().contains("1 to 7")));
        }
    }

    @Test
    void fullStreamRefusesAPublishAndDropsNothing() throws Exception {
        broker.publish(topic, "kept");
        nats.manage()
                .updateStream(StreamConfiguration.builder(nats.config(name))
                        .maxMessages(1)
                        .build());

        assertThatThrownBy(() -> broker.publish(topic, "one too many"))
                .isInstanceOfSatisfying(
                        PublishException.class,
                        e -> assertThat(e.isOutcomeUnknown()).isFalse())
                .hasMessageContaining("maximum messages");
        assertThat(nats.manage().getMessage(name, 1).getData()).asString().isEqualTo("kept");
    }

    @Test
    void deletedConsumerAndDeletedStreamAreMadeAgain() throws Exception {
        for (Topic<String> each :
                List.of(topic, Topic.text(name + "-keyed").keyedBy(text -> "k").partitions(1))) {
            List<String> got = collect(broker, each, SubscribeOptions.group("g"));
            List<String> copy = collect(broker, each, SubscribeOptions.broadcast());

            nats.manage().deleteConsumer(each.name(), each.isKeyed() ? "g~0" : "g");
            broker.publishAll(each, numbers(0, 50));
            eventually(() -> assertThat(List.of(got, copy)).allMatch(list -> list.containsAll(numbers(0, 50))));

            nats.manage().deleteStream(each.name());
            eventually(() -> {
                try {
                    broker.publish(each, "after");
                } catch (PublishException e) {
                    assertThat(e.isOutcomeUnknown()).isFalse();
                }
                assertThat(List.of(got, copy)).allMatch(list -> list.contains("after"));
            });
        }
    }

    private static void lock(Topic<String> topic) throws Exception {
        nats.plain().jetStream().publish("waybill+leases." + topic.name(), new byte[0]);
    }
}

package dev.waybill.nats;

import static dev.waybill.nats.Fixture.eventually;
import static dev.waybill.nats.Fixture.numbers;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.MessageBroker;
import dev.waybill.MessagingObserver;
import dev.waybill.MessagingObserver.Rebalance;
import dev.waybill.StartAt;
import dev.waybill.Topic;
import dev.waybill.spi.Backlog;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException;
import io.nats.client.Message;
import io.nats.client.Subscription;
import io.nats.client.api.ConsumerConfiguration;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A key's order across changes of owner. */
class TakeoverTest {
    @AutoClose
    private static final Fixture nats = new Fixture();

    private final String name = Fixture.fresh();
    private final Topic<String> topic = Topic.text(name).keyedBy(text -> "k").partitions(1);
    private final Destination destination = new Destination(name, Kind.TOPIC, true, 1);
    private final MessageBroker publisher = nats.connect();

    @Test
    void successorGetsWhatWasUnacknowledgedFirstAndNothingElseAgain() {
        declareAndPublish(100);
        try (Member first = member().claim()) {
            first.take(100);
            first.settle(0, 20);
            first.settle(40, 60);
        }
        publisher.publishAll(topic, numbers(100, 300));

        List<String> expected = Stream.concat(numbers(20, 40).stream(), numbers(60, 300).stream())
                .toList();
        for (int takeovers = 1; takeovers <= 3; takeovers++) {
            try (Member successor = member().claim()) {
                assertThat(successor.take(260)).isEqualTo(expected);
                assertThat(successor.held.get(0).deliveries()).isGreaterThan(takeovers);
            }
        }
    }

    @Test
    void groupThatStartedAtATimeCanBeTakenOver() {
        Transport transport = nats.transport();
        transport.declare(destination, true);
        transport.declareGroup(destination, "g", StartAt.instant(Instant.now().minusSeconds(60)), true);
        publisher.publishAll(topic, numbers(0, 5));
        for (int owners = 0; owners < 2; owners++) {
            try (Member member = member().claim()) {
                assertThat(member.take(5)).isEqualTo(numbers(0, 5));
            }
        }
    }

    @Test
    void takeoverThatCrashedHalfWayIsRepaired() throws Exception {
        publisher.admin().declare(topic, "g0", "g10");
        publisher.publishAll(topic, numbers(0, 10));
        try (Member first = new Member(nats.transport(), destination, "g10").claim()) {
            first.take(10);
        }
        publisher.publishAll(topic, numbers(10, 50));
        for (String group : List.of("g0", "g10")) {
            ConsumerConfiguration resting =
                    nats.manage().getConsumerInfo(name, group + "~0").getConsumerConfiguration();
            nats.manage()
                    .addOrUpdateConsumer(
                            name,
                            ConsumerConfiguration.builder(resting)
                                    .ackWait(1)
                                    .maxAckPending(1)
                                    .build());

            try (Member successor = new Member(nats.transport(), destination, group).claim()) {
                assertThat(successor.take(50)).isEqualTo(numbers(0, 50));
            }
            assertThat(Takeover.isResting(nats.manage().getConsumerInfo(name, group + "~0")))
                    .isTrue();
        }
    }

    @Test
    void messageThatAStaleOwnerPulledIsNotOvertaken() throws Exception {
        declareAndPublish(1);
        try (Member owner = member().claim()) {
            owner.take(1);
            owner.settle(0, 1);
            // Paused, so that its pull runs out and the stale owner's is the only one.
            eventually(() -> {
                owner.claims().renew(Leases.LENGTH);
                owner.receiver.poll(Set.of(0), Duration.ZERO);
                assertThat(nats.manage().getConsumerInfo(name, "g~0").getNumWaiting())
                        .isZero();
            });
            publisher.publishAll(topic, numbers(1, 4));
            Subscription stale = nats.plain().subscribe(nats.plain().createInbox());
            nats.plain().publish(Api.pullSubject(name, "g~0"), stale.getSubject(), "1".getBytes(UTF_8));
            Message stolen = stale.nextMessage(Fixture.PATIENCE);
            assertThat(stolen.getData()).asString().isEqualTo("1");

            owner.pollUntil(() -> owner.lost.contains(0));
            assertThat(owner.held).hasSize(1);
            assertThat(owner.claim().take(4)).isEqualTo(numbers(0, 4));
        }
    }

    @Test
    void laterAcknowledgementDoesNotLandAfterAnEarlierOneWasSwallowed() throws Exception {
        declareAndPublish(3);
        Relay relay = nats.relay();
        try (Member owner = new Member(nats.transport(relay.url()), destination, "g").claim()) {
            owner.take(3);
            relay.swallow();
            owner.receiver.ack(owner.held.subList(0, 1));
            eventually(() -> assertThat(relay.swallowed()).contains("$JS.ACK"));
            relay.cut();
            eventually(() -> assertThat(owner.receiver.isAttached()).isFalse());
            relay.mend();
            owner.receiver.ack(owner.held.subList(1, 2));
            assertThatThrownBy(owner.receiver::flush).isInstanceOf(TransportException.class);

            owner.held.clear();
            owner.pollUntil(() -> owner.lost.contains(0) && owner.receiver.isAttached());
            assertThat(owner.claim().take(3)).isEqualTo(numbers(0, 3));
        }
    }

    @Test
    void claimIsExclusiveUntilItLapses() {
        declareAndPublish(1);
        try (Member stalled = member().claim();
                Member rival = member()) {
            rival.claims().renew(Leases.LENGTH);
            assertThat(rival.claims().members()).isEqualTo(2);
            assertThat(rival.claims().claim(0, Leases.LENGTH)).isFalse();

            assertThat(rival.claim().take(1)).containsExactly("0");
            assertThat(stalled.claims().renew(Leases.LENGTH)).containsExactly(0);
            stalled.claims().unclaim(0);
            assertThat(rival.claims().renew(Leases.LENGTH)).isEmpty();
        }
    }

    @Test
    void farMoreThanTheServersDefaultMayBeUnacknowledged() {
        declareAndPublish(5_000);
        for (int owners = 0; owners < 2; owners++) {
            try (Member member = member().claim()) {
                assertThat(member.take(5_000)).isEqualTo(numbers(0, 5_000));
            }
        }
    }

    @Test
    void partitionsSpreadEvenlyAndMoveWhenAnInstanceClosesOrDies() throws Exception {
        Topic<String> wide = Topic.text(name).keyedBy(text -> text).partitions(8);
        Relay relay = nats.relay();
        List<Set<Integer>> shares = new ArrayList<>();
        List<MessageBroker> instances = new ArrayList<>();
        for (String url : List.of(relay.url(), nats.server.url(), nats.server.url())) {
            Set<Integer> share = ConcurrentHashMap.newKeySet();
            shares.add(share);
            MessageBroker instance = nats.connect(builder -> builder.url(url).observer(new MessagingObserver() {
                @Override
                public void onRebalance(Rebalance event) {
                    if (event.change() == Rebalance.Change.ASSIGNED) {
                        share.addAll(event.partitions());
                    } else {
                        share.removeAll(event.partitions());
                    }
                }
            }));
            instances.add(instance);
            instance.subscribe(wide, "g", message -> {});
        }
        eventually(() -> assertThat(shares.stream().map(Set::size)).containsExactlyInAnyOrder(3, 3, 2));

        relay.cut();
        eventually(() -> assertThat(shares.stream().map(Set::size)).containsExactly(0, 4, 4));
        instances.get(1).close();
        eventually(() -> assertThat(shares.get(2)).hasSize(8));
        instances.get(2).close();
        assertThat(nats.leases(name)).isEmpty();
    }

    @Test
    void deadLettersStayInOrderHoweverAPassEnds() {
        Destination letters = new Destination(name, Kind.DEAD_LETTERS, false, 1);
        Transport transport = nats.transport();
        transport.declare(letters, true);
        transport.declareGroup(letters, name, StartAt.earliest(), true);
        publisher.publishAll(Topic.text(name), numbers(0, 50));
        for (int settled = 0; settled < 30; settled += 10) {
            try (Member pass = new Member(transport, letters, name)) {
                assertThat(pass.take(20))
                        .startsWith(numbers(settled, settled + 20).toArray(String[]::new));
                pass.settle(0, 10);
            }
        }
        assertThat(transport.unwrap(Backlog.class).orElseThrow().count(letters, name))
                .isEqualTo(20);
    }

    @Test
    void sharedReceiverThatClosesUnderTrafficHandsEverythingBack() throws Exception {
        Topic<String> queue = Topic.text(name);
        Destination shared = new Destination(name, Kind.TOPIC, false, 1);
        // So long that nothing comes back by running out.
        nats.connect(builder -> builder.option("ackWait", "60m")).admin().declare(queue, "g");
        Transport transport = nats.transport();
        CompletableFuture<Void> traffic =
                CompletableFuture.runAsync(() -> numbers(0, 2_000).forEach(text -> publisher.publish(queue, text)));
        Set<String> settled = new HashSet<>();
        while (settled.size() < 2_000) {
            try (Member member = new Member(transport, shared, "g")) {
                int wanted = Math.min(100, 2_000 - settled.size());
                settled.addAll(member.take(wanted).subList(0, wanted));
                member.settle(0, wanted);
            }
        }
        traffic.get();
        assertThat(settled).containsExactlyInAnyOrderElementsOf(numbers(0, 2_000));
    }

    private void declareAndPublish(int count) {
        publisher.admin().declare(topic, "g");
        publisher.publishAll(topic, numbers(0, count));
    }

    private Member member() {
        return new Member(nats.transport(), destination, "g");
    }
}

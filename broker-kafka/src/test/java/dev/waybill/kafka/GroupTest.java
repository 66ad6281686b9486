package dev.waybill.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.MessageBroker;
import dev.waybill.StartAt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Transport;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GroupTest extends KafkaCase {
    private final Destination wide = new Destination(name, Kind.TOPIC, false, 4);

    @ParameterizedTest
    @CsvSource({
        "classic, cooperative-sticky, cooperative-sticky, revoked 2",
        "classic, Sticky, sticky, revoked 4",
        "classic, range, range, revoked 4",
        "classic, round-robin, roundrobin, revoked 4",
        "consumer, sticky, uniform, revoked 2",
        "consumer, range, range, revoked 2"
    })
    void membersShareUnderEachAssignor(String protocol, String assignor, String nativeName, String revocation) {
        Transport transport = declared(wide, "groupProtocol", protocol, "assignor", assignor);
        Member one = member(transport, wide);
        one.pollUntil(() -> one.owned.size() == 4);

        Member other = member(transport, wide);
        one.pollUntil(() -> other.poll().isEmpty() && one.owned.size() == 2 && other.owned.size() == 2);

        assertThat(one.events).startsWith("assigned 4", revocation);
        assertThat(one.owned).doesNotContainAnyElementsOf(other.owned);
        assertThat(description().partitionAssignor()).isEqualTo(nativeName);

        other.close();
        one.pollUntil(() -> one.owned.size() == 4);
        assertThat(other.events).containsExactly("assigned 2");
    }

    @Test
    void anEvictedMemberHearsOfItsLossAndRejoins() {
        Member member = member(declared(destination), destination);
        fill(0, 0, 1);
        member.await(1);

        Calls.await(admin().removeMembersFromConsumerGroup(group, new RemoveMembersFromConsumerGroupOptions())
                .all());

        assertThat(member.await(2)).containsExactly("0", "0");
        assertThat(member.events).containsExactly("assigned 1", "lost 1", "assigned 1");
    }

    @Test
    void aMemberStaysAttachedThroughALongRebalanceAndItsFlushRidesItOut() throws Exception {
        Transport transport = declared(destination, "native.max.poll.interval.ms", "120000");
        Member member = member(transport, destination);
        fill(0, 0, 1);
        member.await(1);
        Member slow = member(transport, destination);
        slow.pollUntil(() -> member.poll().isEmpty() && slow.receiver.isAttached());

        // The slow member is not polled, which holds up the rebalance for longer than heartbeats may stay away.
        Member newcomer = member(transport, destination);
        newcomer.pollUntil(() -> description().groupState() == GroupState.PREPARING_REBALANCE);
        Deadline held = Deadline.after(Duration.ofSeconds(4));
        while (!held.hasPassed()) {
            member.poll();
            assertThat(member.receiver.isAttached()).isTrue();
        }
        member.ack(0);
        CompletableFuture<Void> flushed =
                CompletableFuture.runAsync(member.receiver::flush, task -> new Thread(task).start());
        slow.pollUntil(() -> newcomer.poll().isEmpty() && flushed.isDone());

        flushed.get();
        assertThat(commit().offset()).isEqualTo(1);
    }

    @Test
    void aMemberThatClosesDuringALongRebalanceIsNotWaitedFor() {
        Transport transport = declared(destination, "native.session.timeout.ms", "200000");
        Member slow = member(transport, destination);
        slow.pollUntil(slow.receiver::isAttached);
        Member leaver = member(transport, destination);
        leaver.pollUntil(() -> description().members().size() == 2);

        leaver.close();

        slow.pollUntil(() -> description().groupState() == GroupState.STABLE
                && description().members().size() == 1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void aStartHoldsWhileTheGroupRunsOnAnotherTopic(String protocol) {
        MessageBroker broker = connect(builder -> builder.option("groupProtocol", protocol));
        collect(broker, Topic.text(name + "-other"), SubscribeOptions.group(group));
        Transport transport = transport("groupProtocol", protocol);
        transport.declare(destination, true);
        fill(0, 0, 2);

        transport.declareGroup(destination, group, StartAt.latest(), true);
        fill(0, 2, 3);
        transport.declareGroup(destination, group, StartAt.latest(), true);
        transport.declareGroup(destination, group, StartAt.earliest(), true);

        assertThat(commit().offset()).isEqualTo(2);
        assertThat(member(transport, destination).await(1)).containsExactly("2");
    }

    @Test
    void aGroupDeclaredAheadWhileItRunsElsewhereIsNotSkipped() {
        MessageBroker broker = connect();
        collect(broker, Topic.text(name + "-other"), SubscribeOptions.group(group));
        broker.admin().declare(topic, group);
        broker.publish(topic, "kept");

        Queue<String> handled =
                collect(broker, topic, SubscribeOptions.group(group).startAt(StartAt.latest()));

        eventually(() -> assertThat(handled).containsExactly("kept"));
    }

    @ParameterizedTest
    @CsvSource({"-1000000000-01-01T00:00:00Z, 0", "1969-12-31T23:59:59.999Z, 0", "+1000000000-01-01T00:00:00Z, 2"})
    void anInstantOutsideKafkasRangeIsTheNearerEnd(Instant time, long offset) {
        Transport transport = transport();
        transport.declare(destination, true);
        fill(0, 0, 2);

        transport.declareGroup(destination, group, StartAt.instant(time), true);

        assertThat(commit().offset()).isEqualTo(offset);
    }

    @Test
    void addedPartitionsAreReadFromTheirBeginning() {
        MessageBroker broker = connect();
        Queue<String> shared =
                collect(broker, topic, SubscribeOptions.group(group).startAt(StartAt.latest()));
        Queue<String> own = collect(broker, topic, SubscribeOptions.broadcast());

        Calls.await(admin().createPartitions(Map.of(name, NewPartitions.increaseTo(2)))
                .all());
        eventually(() -> assertThat(end(new TopicPartition(name, 1))).isZero());
        fill(1, 0, 1);

        eventually(() -> assertThat(List.of(shared, own))
                .allSatisfy(handled -> assertThat(handled).containsExactly("0")));
    }

    private ConsumerGroupDescription description() {
        return Calls.await(
                admin().describeConsumerGroups(List.of(group)).describedGroups().get(group));
    }
}

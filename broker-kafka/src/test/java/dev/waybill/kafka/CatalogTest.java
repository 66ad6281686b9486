package dev.waybill.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.GroupDescription;
import dev.waybill.MessageBroker;
import dev.waybill.Position;
import dev.waybill.StartAt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.spi.Backlog;
import dev.waybill.spi.Catalog;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Seeker;
import dev.waybill.spi.Transport;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class CatalogTest extends KafkaCase {
    private final Destination other = new Destination(name + "-other", Kind.TOPIC, false, 1);

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void aGroupIsMovedAndRemovedOnOneTopicWhileItRunsOnAnother(String protocol) {
        Transport transport = declared(destination, "groupProtocol", protocol);
        Catalog catalog = transport.unwrap(Catalog.class).orElseThrow();
        Seeker seeker = transport.unwrap(Seeker.class).orElseThrow();
        collect(
                connect(builder -> builder.option("groupProtocol", protocol)),
                Topic.text(other.name()).partitions(1),
                SubscribeOptions.group(group).withoutDeadLetters());
        fill(0, 0, 4);
        Member member = member(transport, destination);
        member.await(4);
        member.ack(1, 3);
        member.receiver.flush();
        assertThat(catalog.lag(destination, group).total()).hasValue(2);
        assertThat(catalog.groups(destination)).containsExactly(described(name, 1));
        assertThatThrownBy(() -> seeker.seek(destination, group, StartAt.latest()))
                .hasMessageContaining("is running");
        assertThatThrownBy(() -> catalog.deleteGroup(destination, group)).hasMessageContaining("is running");
        member.close();
        assertThat(catalog.groups(destination)).containsExactly(described(name, 0));
        assertThat(catalog.groups(other)).containsExactly(described(other.name(), 1));

        seeker.seek(destination, group, StartAt.earliest()); // The very offset that the metadata was written for.

        assertThat(commit()).isEqualTo(new OffsetAndMetadata(0));
        assertThat(catalog.lag(destination, group).total()).hasValue(4);
        catalog.deleteGroup(destination, group);
        assertThat(catalog.groups(destination)).isEmpty();
        assertThat(catalog.groups(other)).containsExactly(described(other.name(), 1));
    }

    @Test
    void membersCountWithoutPartitionsAndDuringARebalance() {
        Transport transport = declared(destination);
        Catalog catalog = transport.unwrap(Catalog.class).orElseThrow();
        Member one = member(transport, destination);
        one.pollUntil(one.receiver::isAttached);
        Member spare = member(transport, destination);

        spare.pollUntil(() -> catalog.groups(destination).equals(List.of(described(name, 2))));
        spare.pollUntil(() -> one.poll().isEmpty() && spare.receiver.isAttached());

        assertThat(catalog.groups(destination)).containsExactly(described(name, 2));
    }

    @Test
    void anotherClientsGroupIsListed() {
        MessageBroker broker = connect();
        broker.admin().declare(topic, group);
        var consumer = closing(
                new KafkaConsumer<>(plain("group.id", group), new StringDeserializer(), new StringDeserializer()));
        consumer.subscribe(List.of(name));

        eventually(() -> {
            consumer.poll(Duration.ofMillis(20));
            assertThat(consumer.assignment()).isNotEmpty();
        });

        assertThat(broker.admin().groups(name)).containsExactly(described(name, 1));
    }

    @ParameterizedTest
    @EnumSource(names = {"TOPIC", "DEAD_LETTERS"})
    void markersAndAbortedRecordsAreNotCounted(Kind kind) {
        Destination counted = new Destination(name, kind, false, 1);
        Transport transport = declared(counted);
        Backlog backlog = transport.unwrap(Backlog.class).orElseThrow();
        fillInTransactions("aborted", "committed", "aborted", "committed", "aborted");

        eventually(() -> assertThat(end(first)).isEqualTo(10));

        assertThat(transport
                        .unwrap(Catalog.class)
                        .orElseThrow()
                        .lag(counted, group)
                        .total())
                .hasValue(2);
        assertThat(backlog.count(counted, group)).isEqualTo(2);
        assertThat(Member.bodies(backlog.peek(counted, group, 10))).containsExactly("committed", "committed");
    }

    @Test
    void positionsOutsideThePartitionMeanItsNearerEnd() {
        var admin = connect().admin();
        admin.declare(topic, group);
        fill(0, 0, 5);

        admin.deleteRecords(name, new Position(0, 2));
        admin.seek(name, group, List.of(new Position(0, 1)));
        assertThat(commit().offset()).isEqualTo(2);
        admin.deleteRecords(name, new Position(0, 99));
        assertThat(beginning(first)).isEqualTo(5);
    }

    private GroupDescription described(String topic, int members) {
        var state = members > 0 ? GroupDescription.State.RUNNING : GroupDescription.State.STOPPED;
        return new GroupDescription(topic, group, state, OptionalInt.of(members));
    }
}

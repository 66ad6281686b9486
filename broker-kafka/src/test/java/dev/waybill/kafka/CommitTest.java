package dev.waybill.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.MessageBroker;
import dev.waybill.MessagingObserver;
import dev.waybill.SubscribeOptions;
import dev.waybill.spi.Backlog;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Transport;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommitTest extends KafkaCase {
    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void aSuccessorGetsOnlyWhatWasUnfinished(String protocol) {
        Transport transport = declared(destination, "groupProtocol", protocol);
        fill(0, 0, 6);
        Member member = member(transport, destination);
        member.await(6);
        member.ack(4, 0, 2);
        member.receiver.flush();
        member.close();

        assertThat(commit().offset()).isEqualTo(1);
        assertThat(member(transport, destination).await(3)).containsExactly("1", "3", "5");
    }

    @Test
    void acknowledgementsAreCommittedWithoutAFlush() {
        Member member = member(declared(destination), destination);
        fill(0, 0, 2);
        member.await(2);

        member.ack(0, 1);

        member.pollUntil(() -> commit().offset() == 2);
    }

    @Test
    void aSuccessorPassesALongFinishedRunBehindAStuckMessage() {
        Transport transport = declared(destination);
        fill(0, 0, 40_000);
        Member member = member(transport, destination);
        eventually(() -> {
            member.receiver.ack(member.poll().stream()
                    .filter(delivery -> delivery.position().offset() % 30_000 != 0)
                    .toList());
            assertThat(member.received.size()).isEqualTo(40_000);
        });
        member.receiver.flush();
        member.close();
        fill(0, 40_000, 40_001);

        assertThat(member(transport, destination).await(3)).containsExactly("0", "30000", "40000");
    }

    @Test
    void abortedTransactionsAreUnseenAndCommittedPast() {
        Member member = member(declared(destination), destination);
        fillInTransactions("aborted", "committed", "aborted");

        member.await(1);
        member.ack(0);

        member.pollUntil(() -> commit().offset() == 6);
        assertThat(Member.bodies(member.received)).containsExactly("committed");
    }

    @Test
    void wakingDoesNotBreakCommitsOrRebalances() throws Exception {
        Member member = member(declared(destination), destination);
        fill(0, 0, 20);
        AtomicBoolean waking = new AtomicBoolean(true);
        CompletableFuture<Void> waker = CompletableFuture.runAsync(
                () -> {
                    while (waking.get()) {
                        member.receiver.wake();
                        LockSupport.parkNanos(200_000);
                    }
                },
                task -> new Thread(task).start());
        try {
            member.await(20);
            for (int i = 0; i < 20; i++) {
                member.ack(i);
                member.poll();
                member.receiver.flush();
                assertThat(commit().offset()).isEqualTo(i + 1);
            }
        } finally {
            waking.set(false);
            waker.get();
        }
    }

    @Test
    void retentionThatOvertakesAGroupIsReported() {
        Queue<MessagingObserver.Loss> losses = new ConcurrentLinkedQueue<>();
        MessageBroker broker = connect(builder -> builder.observer(new MessagingObserver() {
            @Override
            public void onMessageLost(Loss loss) {
                losses.add(loss);
            }
        }));
        broker.admin().declare(topic, group);
        fill(0, 0, 5);
        Calls.await(admin().deleteRecords(Map.of(first, RecordsToDelete.beforeOffset(3)))
                .all());

        Queue<String> handled = collect(broker, topic, SubscribeOptions.group(group));

        eventually(() -> {
            assertThat(handled).containsExactlyInAnyOrder("3", "4");
            assertThat(losses)
                    .singleElement()
                    .satisfies(loss -> assertThat(loss.reason()).contains("offsets 0 to 2 of partition 0"));
        });
    }

    @Test
    void aCommitBeyondTheEndStartsThePartitionAgain() {
        Transport transport = declared(destination);
        fill(0, 0, 2);
        Calls.await(admin().alterConsumerGroupOffsets(group, Map.of(first, new OffsetAndMetadata(99)))
                .all());

        assertThat(member(transport, destination).await(2)).containsExactly("0", "1");
    }

    @Test
    void settledDeadLettersAreRemovedAndTheRestCountedExactly() {
        Destination letters = new Destination(name, Kind.DEAD_LETTERS, false, 1);
        Transport transport = declared(letters);
        Backlog backlog = transport.unwrap(Backlog.class).orElseThrow();
        fill(0, 0, 6);
        Member member = member(transport, letters);
        member.await(6);

        member.ack(0, 1, 3);
        member.receiver.flush();

        eventually(() -> assertThat(beginning(first)).isEqualTo(2));
        assertThat(backlog.count(letters, group)).isEqualTo(3);
        assertThat(Member.bodies(backlog.peek(letters, group, 10))).containsExactly("2", "4", "5");
        assertThat(Member.bodies(backlog.peek(letters, group, 2))).containsExactly("2", "4");
    }
}

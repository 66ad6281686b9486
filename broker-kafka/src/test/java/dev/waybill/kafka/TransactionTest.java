package dev.waybill.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.MessageBroker;
import dev.waybill.Topic;
import dev.waybill.TransactionFencedException;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.Transactions;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionTest extends KafkaCase {
    private final Destination input = new Destination(name + "-in", Kind.TOPIC, false, 2);

    @Test
    void aTransactionThatKafkaTimesOutIsNotTakenForAFencing() {
        Transactions transactions =
                transactions(declared(destination, "transactionalId", name, "native.transaction.timeout.ms", "3000"));

        transactions.commit(interrupted(
                "slow",
                () -> eventually(() -> assertThat(described().state()).isEqualTo(TransactionState.COMPLETE_ABORT))));
        transactions.commit(sends("next"));

        assertThat(committed(3)).containsExactly("slow 1", "slow 2", "next");
    }

    @Test
    void anInstanceThatIsFencedDuringATransactionDoesNotFenceBack() {
        Transactions old = transactions(declared(destination, "transactionalId", name));
        Transactions young = transactions(transport("transactionalId", name));
        AtomicReference<CompletableFuture<Void>> takeover = new AtomicReference<>();
        Runnable rival = () -> {
            takeover.set(CompletableFuture.runAsync(young::prepare, task -> new Thread(task).start()));
            eventually(() -> assertThat(described().state()).isNotEqualTo(TransactionState.ONGOING));
        };

        assertThatThrownBy(() -> old.commit(interrupted("old", rival)))
                .hasCauseInstanceOf(TransactionFencedException.class);
        assertThatThrownBy(old::prepare).hasCauseInstanceOf(TransactionFencedException.class);

        takeover.get().join();
        young.commit(sends("young"));
        assertThat(committed(1)).containsExactly("young");
    }

    @Test
    void aPlainProducerFencesToo() {
        MessageBroker broker = connect(builder -> builder.option("transactionalId", name));
        broker.transaction(sends -> sends.publish(topic, "before"));

        fillInTransactions("committed");

        assertThatThrownBy(() -> broker.transaction(sends -> sends.publish(topic, "after")))
                .isInstanceOf(TransactionFencedException.class);
    }

    @Test
    void aRefusedRecordAbortsTheRestAndWedgesNothing() {
        create(1, Map.of("max.message.bytes", "2000"));
        Transactions transactions = transactions(transport());
        transactions.prepare();
        Letter accepted = Letter.of("aborted");

        assertThatThrownBy(() ->
                        transactions.commit(Map.of(destination, List.of(accepted, Letter.of("x".repeat(5000))))))
                .isInstanceOfSatisfying(
                        TransportException.class, e -> assertThat(e.fault()).isEqualTo(Fault.REFUSED));
        String[] many = Collections.nCopies(20, "y".repeat(1000)).toArray(String[]::new);
        transactions.commit(sends(many));

        assertThat(accepted.failure()).isNotDone();
        assertThat(committed(20)).containsExactly(many);
    }

    @Test
    void transactionsOutliveATopicThatTheyUsed() {
        MessageBroker broker = connect();
        broker.transaction(sends -> sends.publish(topic.partitions(2), "before"));

        broker.admin().deleteTopic(name);
        broker.transaction(sends -> sends.publish(topic, "after"));

        assertThat(committed(1)).containsExactly("after");
        assertThat(config(name, "delete.retention.ms")).isEqualTo("86400002");
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void anEvictedMemberCommitsNothing(String protocol) {
        Transport transport = declared(destination, "groupProtocol", protocol, "native.max.poll.interval.ms", "2000");
        fill(0, 0, 1);
        Member zombie = member(transport, destination);
        zombie.await(1);
        Member successor = member(transport("groupProtocol", protocol), destination);
        successor.await(1);
        successor.receiver.commit(successor.received, sends("once"));

        assertThatThrownBy(() -> zombie.receiver.commit(zombie.received, sends("twice")))
                .isInstanceOf(TransportException.class);

        assertThatThrownBy(zombie::poll).isInstanceOf(TransportException.class);
        transactions(transport).commit(sends("last"));
        assertThat(committed(3)).containsExactly("0", "once", "last");
        assertThat(commit().offset()).isPositive();
    }

    @Test
    void aCommitRidesOutARebalance() {
        Transport transport = declared(destination);
        fill(0, 0, 1);
        Member member = member(transport, destination);
        member.await(1);
        transport.declare(input, true);
        Member neighbour = member(transport, input);
        // The member's request to rejoin is answered, and the group moves on, before it is polled again.
        eventually(() -> {
            neighbour.poll();
            if (groupState() != GroupState.COMPLETING_REBALANCE) {
                member.receiver.poll(Set.of(), Duration.ZERO);
            }
            assertThat(groupState()).isEqualTo(GroupState.COMPLETING_REBALANCE);
        });

        member.receiver.commit(member.received, sends("once"));

        assertThat(committed(2)).containsExactly("0", "once");
        // That is past the marker, though no message follows it.
        member.pollUntil(() -> neighbour.poll().isEmpty() && member.received.size() == 2);
        member.receiver.commit(member.received.subList(1, 2), Map.of());
        member.pollUntil(() -> commit().offset() == 3);
        assertThat(member.events).containsExactly("assigned 1");
    }

    @Test
    void aFailedCommitIsNeverFollowedByAnother() {
        create(1, Map.of("max.message.bytes", "2000"));
        Member member = member(declared(destination), destination);
        fill(0, 0, 2);
        member.await(2);

        assertThatThrownBy(() -> member.receiver.commit(member.received.subList(0, 1), sends("x".repeat(5000))))
                .isInstanceOf(TransportException.class);

        assertThatThrownBy(() -> member.receiver.commit(member.received.subList(1, 2), Map.of()))
                .isInstanceOf(TransportException.class);
        assertThatThrownBy(member.receiver::flush).isInstanceOf(TransportException.class);
        member.close();
        assertThat(commit().offset()).isZero();
    }

    @Test
    void outputIsStoredOnceThroughACrashInATransactionAndRebalances(@TempDir Path folder) throws Exception {
        MessageBroker broker = connect();
        Topic<String> source = Copier.input(name);
        broker.admin().declare(source, group);
        broker.admin().declare(topic.keyed());
        List<String> sent = Copier.texts(400);
        broker.publishAll(source, sent);

        Process doomed = Copier.fork(server().url(), name, group, folder.resolve("copier.log"));
        closing(doomed::destroyForcibly);
        assertThat(doomed.waitFor())
                .as("%s", Files.readString(folder.resolve("copier.log")))
                .isEqualTo(Copier.CRASHED);
        AtomicInteger handled = new AtomicInteger();
        MessageBroker leaving = closing(Copier.start(server().url(), name, group, handled));
        for (int i = 0; i < 2; i++) {
            int before = handled.get();
            MessageBroker joining = closing(Copier.start(server().url(), name, group, handled));
            eventually(() -> assertThat(handled.get() > before + 30 || Copier.lag(this, broker) == 0)
                    .isTrue());
            leaving.close();
            leaving = joining;
        }

        Copier.assertCopiedOnce(this, broker, sent);
        assertThat(read(new StringDeserializer(), sent.size() + 2))
                .as("with the aborted ones")
                .hasSizeGreaterThan(sent.size() + 1);
    }

    private static Transactions transactions(Transport transport) {
        return transport.unwrap(Transactions.class).orElseThrow();
    }

    private Map<Destination, List<Parcel>> sends(String... texts) {
        return Map.of(destination, Stream.of(texts).<Parcel>map(Letter::of).toList());
    }

    /** Two messages, between which something happens once, while Kafka has the transaction open. */
    private Map<Destination, List<Parcel>> interrupted(String text, Runnable meanwhile) {
        AtomicBoolean happened = new AtomicBoolean();
        Supplier<byte[]> second = () -> {
            if (!happened.getAndSet(true)) {
                eventually(() -> assertThat(end(first)).isPositive());
                meanwhile.run();
            }
            return (text + " 2").getBytes(UTF_8);
        };
        return Map.of(destination, List.of(Letter.of(text + " 1"), new Letter(null, second, null)));
    }

    private TransactionDescription described() {
        return Calls.await(admin().describeTransactions(List.of(name)).description(name));
    }

    private GroupState groupState() {
        return Calls.await(admin().describeConsumerGroups(List.of(group)).all())
                .get(group)
                .groupState();
    }
}

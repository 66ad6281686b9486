package dev.waybill.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.StartAt;
import dev.waybill.spi.Sender;
import dev.waybill.spi.Transactions;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import dev.waybill.testservers.KafkaServer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** It counts the JVM's threads, and so runs alone. */
@Isolated
class OutageTest extends KafkaCase {
    private final KafkaServer kafka = closing(KafkaServer.start());

    @Override
    KafkaServer server() {
        return kafka;
    }

    @Test
    void thePortTellsTheTruthThroughAnOutageAndClosesCleanlyInOne() {
        Transport transport = declared(destination, "sendTimeout", "2s");
        Member shared = member(transport, destination);
        Member own = closing(new Member(transport, destination, null, StartAt.latest()));
        shared.pollUntil(shared.receiver::isAttached);
        // A new broker makes its first producer wait for an id, and this one dies meanwhile.
        Sender sender = transport.sender(destination);

        kafka.kill();

        shared.pollUntil(() -> own.poll().isEmpty() && !shared.receiver.isAttached() && !own.receiver.isAttached());
        CompletableFuture<Fault> unconfirmed = Letter.send(sender, "key", 1);
        assertThat(unconfirmed).succeedsWithin(PATIENCE).isEqualTo(Fault.OUTCOME_UNKNOWN);
        assertThat(Letter.send(sender, "key", 1)).isCompletedWithValue(Fault.UNAVAILABLE);

        kafka.restart();

        shared.pollUntil(() -> own.poll().isEmpty() && shared.receiver.isAttached() && own.receiver.isAttached());
        fill(0, 0, 1);
        assertThat(shared.await(1)).containsExactly("0");
        assertThat(own.await(1)).containsExactly("0");
        sender = transport.sender(destination);
        assertThat(Letter.send(sender, "key", 1)).succeedsWithin(PATIENCE).isNull();
        Transactions transactions = transport.unwrap(Transactions.class).orElseThrow();
        // A new broker may take longer than the send timeout to set transactions up.
        eventually(() -> assertThatNoException()
                .isThrownBy(() -> transactions.commit(Map.of(destination, List.of(Letter.of("before"))))));
        assertThat(threads()).isNotEmpty();

        kafka.kill();

        unconfirmed = Letter.send(sender, "key", 1);
        assertThatThrownBy(() -> transactions.commit(Map.of(destination, List.of(Letter.of("during")))))
                .isInstanceOfSatisfying(
                        TransportException.class, e -> assertThat(e.fault()).isEqualTo(Fault.UNAVAILABLE));
        shared.ack(0);
        shared.poll();
        shared.close();
        own.close();
        transport.close();
        assertThat(unconfirmed).isCompletedWithValue(Fault.OUTCOME_UNKNOWN);
        eventually(() -> assertThat(threads()).isEmpty());
    }

    private List<String> threads() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(thread -> thread.contains("kafka") && thread.contains(name))
                .toList();
    }
}

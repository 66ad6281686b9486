package dev.waybill.kafka;

import static dev.waybill.kafka.Letter.send;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Sender;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException.Fault;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SenderTest extends KafkaCase {
    /** The broker checks no sequence numbers on a producer's first batches, so that case differs. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aRefusedSendFailsThoseBehindIt(int storedBefore) throws Exception {
        create(1, Map.of("max.message.bytes", "2000"));
        Transport transport = transport("native.linger.ms", "1000");
        Sender sender = closing(transport.sender(destination));
        for (int i = 0; i < storedBefore; i++) {
            assertThat(send(sender, "key", 1).get()).isNull();
        }

        CompletableFuture<Fault> oversized = send(sender, "key", 5000);
        List<CompletableFuture<Fault>> behind =
                Stream.generate(() -> send(sender, "key", 1500)).limit(20).toList();

        assertThat(oversized.get()).isEqualTo(Fault.REFUSED);
        assertThat(sender.isBroken()).isTrue();
        sender.close();
        assertThat(behind)
                .allSatisfy(failure -> assertThat(failure.getNow(null)).isNotNull());
        assertThat(send(closing(transport.sender(destination)), "key", 1).get()).isNull();
        assertThat(end(first)).isEqualTo(storedBefore + 1);
    }

    @Test
    void aRefusalThatLeavesNoKeyOutOfOrderBreaksNothing() throws Exception {
        create(1, Map.of("max.message.bytes", "2000"));
        Sender sender = closing(transport().sender(destination));

        assertThat(send(sender, null, 5000).get()).as("unkeyed").isEqualTo(Fault.REFUSED);
        assertThat(send(sender, "key", 9 << 20)).as("refused by the client").isCompletedWithValue(Fault.REFUSED);

        assertThat(send(sender, "key", 1).get()).isNull();
        assertThat(sender.isBroken()).isFalse();
    }

    @Test
    void aBrokenSenderLeavesOtherTopicsAlone() throws Exception {
        create(1, Map.of("max.message.bytes", "2000"));
        Destination other = new Destination(name + "-other", Kind.TOPIC, true, 1);
        Transport transport = transport("native.linger.ms", "500");
        transport.declare(other, true);
        Sender failing = closing(transport.sender(destination));
        CompletableFuture<Fault> bystander = send(closing(transport.sender(other)), "key", 1);

        assertThat(send(failing, "key", 5000).get()).isEqualTo(Fault.REFUSED);

        assertThat(bystander.get()).isNull();
    }

    @Test
    void aDeletedTopicBreaksItsSender() {
        Sender sender = closing(declared(destination).sender(destination));

        delete(name);

        eventually(() -> assertThat(sender.isBroken()).isTrue());
        assertThat(send(sender, "key", 1)).isCompletedWithValue(Fault.MISSING);
    }
}

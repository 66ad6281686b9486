package dev.waybill.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Compression;
import dev.waybill.MessageBroker;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import dev.waybill.Topic;
import dev.waybill.spi.Sender;
import dev.waybill.spi.TransportException.Fault;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class CompressionTest extends KafkaCase {
    /** In the order of Kafka's numbers for them. */
    private static final List<Compression> CODECS =
            List.of(Compression.NONE, Compression.GZIP, Compression.SNAPPY, Compression.LZ4, Compression.ZSTD);

    private final Topic<String> keyed = topic.keyedBy(text -> "key");

    @ParameterizedTest
    @EnumSource(Compression.class)
    void theOptionAppliesToSendsAndTransactions(Compression compression) throws IOException {
        MessageBroker broker = connect(
                builder -> builder.option("compression", compression.name().toLowerCase(Locale.ROOT)));

        broker.publish(topic, "plain");
        broker.transaction(sends -> sends.publish(topic, "transactional"));

        assertThat(stored()).containsExactly(compression, compression);
        assertThat(values(2)).containsExactly("plain", "transactional");
    }

    @Test
    void aSendOverridesItsTopicWhichOverridesTheOption() throws IOException {
        MessageBroker broker = connect(builder -> builder.option("compression", "gzip"));
        Topic<String> zstd = keyed.compression(Compression.ZSTD);

        broker.publish(zstd, "topic");
        broker.publish(zstd, "topic");
        assertThat(producers()).as("one compression").isEqualTo(1);
        broker.publish(zstd, "send", PublishOptions.defaults().compression(Compression.NONE));
        broker.publish(keyed, "option");
        broker.transaction(sends -> sends.publish(keyed, "option"));
        broker.transaction(sends -> sends.publish(keyed.compression(Compression.LZ4), "topic"));

        assertThat(stored())
                .containsExactly(
                        Compression.ZSTD,
                        Compression.ZSTD,
                        Compression.NONE,
                        Compression.GZIP,
                        Compression.GZIP,
                        Compression.LZ4);
    }

    @Test
    void keysKeepTheirOrderWhileTheCompressionChanges() throws IOException {
        MessageBroker broker = connect(builder -> builder.sendTimeout(Duration.ofMinutes(10)));
        Random random = new Random(5);
        List<Compression> asked = new ArrayList<>();
        List<CompletableFuture<Receipt>> receipts = new ArrayList<>();
        for (int i = 0; i < 400; i++) {
            // The first ones are still under way at the first change.
            Compression compression = i < 300 ? Compression.NONE : CODECS.get(random.nextInt(5));
            asked.add(compression);
            var options = PublishOptions.defaults().key("k" + i % 7).compression(compression);
            receipts.add(broker.publishAsync(topic.keyed(), "" + i, options));
        }

        List<Long> offsets = receipts.stream()
                .map(receipt -> receipt.join().position().orElseThrow().offset())
                .toList();
        List<Compression> stored = stored();
        for (int i = 0; i < offsets.size(); i++) {
            assertThat(stored.get(offsets.get(i).intValue())).isEqualTo(asked.get(i));
            assertThat(offsets.get(i)).isGreaterThan(i < 7 ? -1 : offsets.get(i - 7));
        }
        assertThat(producers()).isEqualTo(5);
        broker.close();
        assertThat(producers()).isZero();
    }

    /** The second size is refused by the client, and the first by the broker. */
    @ParameterizedTest
    @ValueSource(ints = {5000, 9 << 20})
    void aRefusalFailsTheKeysSendsInOtherCompressions(int size) {
        create(1, Map.of("max.message.bytes", "2000"));
        Sender sender = closing(
                transport("native.linger.ms", "300", "sendTimeout", "10m").sender(destination));
        byte[] noise = new byte[size];
        new Random(1).nextBytes(noise);

        var first = new Letter("key", () -> new byte[1], Compression.NONE).through(sender);
        var refused = new Letter("key", () -> noise, Compression.LZ4).through(sender);
        var behind = Stream.of(Compression.values())
                .map(compression -> new Letter("key", () -> new byte[1], compression).through(sender))
                .toList();

        assertThat(first.join()).isNull();
        assertThat(refused.join()).isEqualTo(Fault.REFUSED);
        eventually(() -> assertThat(sender.isBroken()).isTrue());
        sender.close();
        assertThat(behind)
                .allSatisfy(failure -> assertThat(failure.getNow(null)).isNotNull());
        assertThat(end(this.first)).isEqualTo(1);
    }

    @Test
    void aSendThatWouldWaitTooLongTakesItsPredecessorsCompression() throws IOException {
        create(1, Map.of());
        Sender sender = closing(
                transport("native.linger.ms", "2000", "sendTimeout", "15s").sender(destination));

        // The last would wait for a linger, which is over a tenth of the timeout.
        var failures = Stream.of(Compression.LZ4, Compression.GZIP, Compression.LZ4)
                .map(compression -> new Letter("key", () -> new byte[1], compression).through(sender))
                .toList();

        assertThat(failures).allSatisfy(failure -> assertThat(failure.join()).isNull());
        assertThat(stored()).containsExactly(Compression.LZ4, Compression.GZIP, Compression.GZIP);
    }

    private List<String> values(int count) {
        return read(new StringDeserializer(), count).stream()
                .map(ConsumerRecord::value)
                .toList();
    }

    private long producers() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().matches("kafka-producer-network-thread.*@" + name))
                .count();
    }

    /** The compression of each record, from the headers of the batches in the broker's file. */
    private List<Compression> stored() throws IOException {
        List<Compression> records = new ArrayList<>();
        ByteBuffer log = ByteBuffer.wrap(Files.readAllBytes(server().firstSegment(name, 0)));
        for (int batch = 0; batch < log.limit(); batch += 12 + log.getInt(batch + 8)) {
            short attributes = log.getShort(batch + 21);
            boolean isMarker = (attributes & 0x20) != 0;
            if (!isMarker) {
                records.addAll(Collections.nCopies(log.getInt(batch + 57), CODECS.get(attributes & 7)));
            }
        }
        return records;
    }
}

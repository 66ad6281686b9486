package dev.waybill.benchmarks.bare;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.benchmarks.Confirmations;
import dev.waybill.benchmarks.Contender;
import dev.waybill.benchmarks.Load;
import dev.waybill.benchmarks.Order;
import dev.waybill.benchmarks.Tally;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * kafka-clients with acks=all, idempotence and read_committed. It has a producer tuned for each job, and decodes on the
 * polling thread.
 */
final class BareKafka implements Contender {
    private static final Header SPEC_VERSION = header("ce_specversion", Wire.SPEC_VERSION);
    private static final Header SOURCE = header("ce_source", Wire.SOURCE);
    private static final Header CONTENT_TYPE = header("content-type", Wire.CONTENT_TYPE);

    private final String servers;
    private final Admin admin;
    private final KafkaProducer<byte[], byte[]> batching;
    private final KafkaProducer<byte[], byte[]> prompt;

    BareKafka(String url) {
        servers = url.replaceAll("^kafka://|[/?].*$", "");
        admin = Admin.create(Map.of("bootstrap.servers", servers));
        batching = producer(5, 256 << 10);
        prompt = producer(0, 16 << 10);
    }

    private KafkaProducer<byte[], byte[]> producer(int lingerMillis, int batchBytes) {
        Map<String, Object> config = Map.of(
                "bootstrap.servers",
                servers,
                "acks",
                "all",
                "enable.idempotence",
                true,
                "linger.ms",
                lingerMillis,
                "batch.size",
                batchBytes,
                "buffer.memory",
                64 << 20,
                "send.buffer.bytes",
                -1);
        return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
    }

    @Override
    public void prepare(Load load) throws Exception {
        admin.createTopics(List.of(new NewTopic(load.topic(), Optional.of(Load.PARTITIONS), Optional.empty())))
                .all()
                .get();
        // Answered only once every partition has its leader.
        try (KafkaConsumer<byte[], byte[]> consumer = consumer()) {
            consumer.endOffsets(IntStream.range(0, Load.PARTITIONS)
                    .mapToObj(partition -> new TopicPartition(load.topic(), partition))
                    .toList());
        }
        batching.partitionsFor(load.topic());
        prompt.partitionsFor(load.topic());
    }

    @Override
    public void publish(Load load) throws Exception {
        Confirmations confirmations = new Confirmations(load);
        Callback callback = (metadata, failure) -> confirmations.report(failure);
        Header type = header("ce_type", load.topic());
        for (Order order : load.orders()) {
            var unused = batching.send(record(load, type, order), callback);
        }
        batching.flush();
        confirmations.await();
    }

    @Override
    public void publishOne(Load load, Order order) throws Exception {
        prompt.send(record(load, header("ce_type", load.topic()), order)).get();
    }

    private static ProducerRecord<byte[], byte[]> record(Load load, Header type, Order order) {
        byte[] key = load.keyed() ? order.customer().getBytes(UTF_8) : null;
        return new ProducerRecord<>(
                load.topic(),
                null,
                key,
                Wire.encode(order),
                List.of(SPEC_VERSION, header("ce_id", Wire.id()), SOURCE, type, CONTENT_TYPE));
    }

    private static Header header(String name, String value) {
        return new RecordHeader(name, value.getBytes(UTF_8));
    }

    @Override
    public void consume(Load load, Tally tally) {
        try (KafkaConsumer<byte[], byte[]> consumer = consumer()) {
            consumer.subscribe(List.of(load.topic()));
            while (!tally.isComplete()) {
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
                    tally.accept(Wire.decode(record.value()));
                }
                consumer.commitAsync();
            }
            consumer.commitSync();
        }
    }

    private KafkaConsumer<byte[], byte[]> consumer() {
        Map<String, Object> config = Map.of(
                "bootstrap.servers",
                servers,
                "group.id",
                Load.GROUP,
                "enable.auto.commit",
                false,
                "auto.offset.reset",
                "earliest",
                "isolation.level",
                "read_committed",
                "max.poll.records",
                10_000,
                "receive.buffer.bytes",
                -1);
        return new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    @Override
    public void close() {
        batching.close();
        prompt.close();
        admin.close();
    }
}

package dev.waybill.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import io.cloudevents.CloudEvent;
import io.cloudevents.core.builder.CloudEventBuilder;
import io.cloudevents.kafka.CloudEventDeserializer;
import io.cloudevents.kafka.CloudEventSerializer;
import java.net.URI;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InteropTest extends KafkaCase {
    record Order(String id, long cents) {}

    private static final String JSON = "{\"id\":\"o-1\",\"cents\":250}";

    private final Topic<Order> orders =
            Topic.of(name, Order.class).keyedBy(Order::id).partitions(1);
    private final BlockingQueue<Message<Order>> handled = new LinkedBlockingQueue<>();

    @Test
    void aPlainConsumerReadsTheKeyTheBodyAndTheHeaders() {
        Receipt receipt = connect()
                .publish(
                        orders, new Order("o-1", 250), PublishOptions.defaults().header("tenant", "äcme"));

        ConsumerRecord<String, String> record =
                read(new StringDeserializer(), 1).get(0);

        assertThat(record.key()).isEqualTo("o-1");
        assertThat(record.value()).isEqualTo(JSON);
        assertThat(Stream.of(record.headers().toArray())
                        .map(header -> header.key() + "=" + new String(header.value(), UTF_8)))
                .containsExactlyInAnyOrder(
                        "ce_specversion=1.0",
                        "ce_id=" + receipt.id(),
                        "ce_source=" + name,
                        "ce_type=" + name,
                        "content-type=application/json",
                        "tenant=äcme");
    }

    @Test
    void aPlainProducersRecordIsHandled() throws Exception {
        connect().subscribe(orders, group, handled::add);

        plainProducer().send(new ProducerRecord<>(name, "o-1", JSON)).get();

        Message<Order> message = handled.take();
        assertThat(message.payload()).isEqualTo(new Order("o-1", 250));
        assertThat(message.key()).hasValue("o-1");
    }

    @Test
    void bothPutAKeyInTheSamePartition() throws Exception {
        MessageBroker broker = connect();
        Producer<String, String> plain = plainProducer();
        for (String key : List.of("a", "b", "order-17", "ключ", "c-7")) {
            Receipt receipt = broker.publish(orders.partitions(7), new Order(key, 1));

            assertThat(receipt.position().orElseThrow().partition())
                    .isEqualTo(plain.send(new ProducerRecord<>(name, key, JSON))
                            .get()
                            .partition());
        }
    }

    /** The partitions are those that librdkafka 2.0.2 picks of seven. */
    @ParameterizedTest
    @CsvSource({"murmur2_random, 3, 4", "consistent_random, 6, 1", "FNV1A, 4, 0"})
    void thePartitionerAppliesToSendsAndTransactions(String partitioner, int sent, int committed) {
        MessageBroker broker = connect(builder -> builder.option("partitioner", partitioner));
        Topic<Order> wide = orders.partitions(7);

        assertThat(Stream.of(
                        broker.publish(wide, new Order("kafka", 1)),
                        broker.transaction(sends -> sends.publish(wide, new Order("ключ", 1)))
                                .get(0)))
                .extracting(receipt -> receipt.position().orElseThrow().partition())
                .containsExactly(sent, committed);
    }

    @Test
    void tombstonesAreNullValuesWhichCompactionHonours() throws Exception {
        create(1, Map.of("cleanup.policy", "compact", "segment.ms", "1", "min.cleanable.dirty.ratio", "0"));
        MessageBroker broker = connect();
        broker.publish(orders, new Order("o-1", 250));
        broker.publishTombstone(orders, "o-1");
        broker.transaction(sends -> sends.publishTombstone(orders, "o-2"));
        Producer<String, String> plain = plainProducer();
        plain.send(new ProducerRecord<>(name, "o-3", null)).get();

        eventually(() -> {
            plain.send(new ProducerRecord<>(name, "roll", JSON)).get(); // The newest segment is never compacted.
            assertThat(read(new StringDeserializer(), 3).subList(0, 3))
                    .extracting(record -> record.key() + "=" + record.value())
                    .containsExactly("o-1=null", "o-2=null", "o-3=null");
        });

        broker.subscribe(orders, SubscribeOptions.group(group).concurrency(1), handled::add);
        eventually(() -> assertThat(handled)
                .filteredOn(Message::isTombstone)
                .extracting(message -> message.key().orElseThrow())
                .containsExactlyInAnyOrder("o-1", "o-2", "o-3"));
    }

    @Test
    void theCloudEventsSdkReadsWhatIsPublished() {
        connect()
                .publish(
                        orders,
                        new Order("o-1", 250),
                        PublishOptions.defaults().id("e-1").correlationId("c-1"));

        CloudEvent event = read(new CloudEventDeserializer(), 1).get(0).value();

        assertThat(event.getId()).isEqualTo("e-1");
        assertThat(event.getType()).isEqualTo(name);
        assertThat(event.getSource()).isEqualTo(URI.create(name));
        assertThat(event.getTime()).isNotNull();
        assertThat(event.getDataContentType()).isEqualTo("application/json");
        assertThat(event.getExtension("correlationid")).isEqualTo("c-1");
        assertThat(event.getData().toBytes()).asString(UTF_8).isEqualTo(JSON);
    }

    @ParameterizedTest
    @ValueSource(strings = {"BINARY", "STRUCTURED"})
    void whatTheCloudEventsSdkWritesIsHandled(String mode) throws Exception {
        connect().subscribe(orders, group, handled::add);
        OffsetDateTime time = OffsetDateTime.parse("2024-05-06T07:08:09+02:00");
        CloudEvent event = CloudEventBuilder.v1()
                .withId("e-1")
                .withType("order.placed")
                .withSource(URI.create("/shop"))
                .withTime(time)
                .withExtension("correlationid", "c-1")
                .withData("application/json", JSON.getBytes(UTF_8))
                .build();
        Producer<String, CloudEvent> sdk = closing(new KafkaProducer<>(plain(
                "key.serializer",
                StringSerializer.class,
                "value.serializer",
                CloudEventSerializer.class,
                CloudEventSerializer.ENCODING_CONFIG,
                mode,
                CloudEventSerializer.EVENT_FORMAT_CONFIG,
                "application/cloudevents+json")));

        sdk.send(new ProducerRecord<>(name, "o-1", event)).get();

        Message<Order> message = handled.take();
        assertThat(message.payload()).isEqualTo(new Order("o-1", 250));
        assertThat(message.id()).isEqualTo("e-1");
        assertThat(message.time()).isEqualTo(time.toInstant());
        assertThat(message.correlationId()).isEqualTo("c-1");
        assertThat(read(new StringDeserializer(), 1).get(0).value().contains("specversion"))
                .isEqualTo(mode.equals("STRUCTURED"));
    }
}

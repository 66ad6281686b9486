package dev.waybill.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.BrokerBuilder;
import dev.waybill.MessageBroker;
import dev.waybill.StartAt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Transport;
import dev.waybill.testservers.KafkaServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;

/** What the tests against a real Kafka share: a server, fresh names, and connections that close afterwards. */
abstract class KafkaCase {
    static final Duration PATIENCE = Duration.ofSeconds(60);

    final String name = "t" + UUID.randomUUID().toString().substring(0, 8);
    final String group = name + "-group";
    final Topic<String> topic = Topic.text(name).partitions(1);
    final Destination destination = new Destination(name, Kind.TOPIC, false, 1);
    final TopicPartition first = new TopicPartition(name, 0);

    private final Deque<AutoCloseable> open = new ConcurrentLinkedDeque<>();
    private Admin admin;

    /** It goes when the JVM does. */
    private static final class Shared {
        static final KafkaServer SERVER = KafkaServer.start();
    }

    KafkaServer server() {
        return Shared.SERVER;
    }

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable each : open) {
            each.close();
        }
    }

    <C extends AutoCloseable> C closing(C resource) {
        open.push(resource);
        return resource;
    }

    MessageBroker connect() {
        return connect(builder -> builder);
    }

    MessageBroker connect(UnaryOperator<BrokerBuilder> settings) {
        return closing(settings.apply(
                        MessageBroker.builder().url(server().url()).name(name).connectTimeout(PATIENCE))
                .build());
    }

    /** The port, under options given as names and values. */
    Transport transport(String... options) {
        AtomicReference<Transport> port = new AtomicReference<>();
        connect(builder -> {
            for (int i = 0; i < options.length; i += 2) {
                builder.option(options[i], options[i + 1]);
            }
            return builder.decorateTransport(transport -> port.updateAndGet(none -> transport));
        });
        return port.get();
    }

    /** The port, with the topic and the group declared. */
    Transport declared(Destination topic, String... options) {
        Transport transport = transport(options);
        transport.declare(topic, true);
        transport.declareGroup(topic, group, StartAt.earliest(), true);
        return transport;
    }

    Member member(Transport transport, Destination topic) {
        return closing(new Member(transport, topic, group, StartAt.earliest()));
    }

    /** A plain client with every right. */
    synchronized Admin admin() {
        if (admin == null) {
            admin = closing(Admin.create(Map.of("bootstrap.servers", server().bootstrapServers())));
        }
        return admin;
    }

    Map<String, Object> plain(Object... more) {
        Map<String, Object> settings = new HashMap<>(Map.of("bootstrap.servers", server().bootstrapServers()));
        for (int i = 0; i < more.length; i += 2) {
            settings.put((String) more[i], more[i + 1]);
        }
        return settings;
    }

    Producer<String, String> plainProducer(Object... more) {
        return closing(new KafkaProducer<>(plain(more), new StringSerializer(), new StringSerializer()));
    }

    /** The first records of the topic's first partition, through a plain consumer. */
    <V> List<ConsumerRecord<String, V>> read(Deserializer<V> values, int count, Object... settings) {
        List<ConsumerRecord<String, V>> records = new ArrayList<>();
        try (var consumer = new KafkaConsumer<>(plain(settings), new StringDeserializer(), values)) {
            consumer.assign(List.of(first));
            consumer.seekToBeginning(List.of(first));
            eventually(() -> {
                consumer.poll(Duration.ofMillis(50)).forEach(records::add);
                assertThat(records).hasSizeGreaterThanOrEqualTo(count);
            });
        }
        return records;
    }

    /** The same as text, as a reader of committed records sees them. */
    List<String> committed(int count) {
        return read(new StringDeserializer(), count, "isolation.level", "read_committed").stream()
                .map(ConsumerRecord::value)
                .toList();
    }

    /** Creates the topic as another team would. */
    void create(int partitions, Map<String, String> config) {
        Calls.await(admin().createTopics(List.of(new NewTopic(name, partitions, (short) 1).configs(config)))
                .all());
        eventually(() -> assertThat(end(first)).isZero());
    }

    void delete(String topic) {
        Calls.await(admin().deleteTopics(List.of(topic)).all());
    }

    String config(String topic, String setting) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        return Calls.await(admin().describeConfigs(List.of(resource)).values().get(resource))
                .get(setting)
                .value();
    }

    long beginning(TopicPartition partition) {
        return offset(partition, OffsetSpec.earliest());
    }

    long end(TopicPartition partition) {
        return offset(partition, OffsetSpec.latest());
    }

    OffsetAndMetadata commit() {
        return Calls.await(admin().listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
                .get(first);
    }

    /** Stores the numbers from {@code from} up to {@code to} in one partition. */
    void fill(int partition, int from, int to) {
        try (var producer = new KafkaProducer<>(plain(), new StringSerializer(), new StringSerializer())) {
            IntStream.range(from, to)
                    .mapToObj(number -> producer.send(new ProducerRecord<>(name, partition, null, "" + number)))
                    .toList()
                    .forEach(Calls::await);
        }
    }

    /** Stores each text in a transaction of its own, under the topic's name as the id, and aborts those that say so. */
    void fillInTransactions(String... fates) {
        Producer<String, String> producer = plainProducer("transactional.id", name, "retry.backoff.ms", 10);
        producer.initTransactions();
        for (String fate : fates) {
            producer.beginTransaction();
            Calls.await(producer.send(new ProducerRecord<>(name, fate)));
            if (fate.equals("aborted")) {
                producer.abortTransaction();
            } else {
                producer.commitTransaction();
            }
        }
    }

    /** Subscribes, and returns the payloads as they come. */
    static <T> Queue<T> collect(MessageBroker broker, Topic<T> topic, SubscribeOptions options) {
        Queue<T> payloads = new ConcurrentLinkedQueue<>();
        broker.subscribe(topic, options, message -> payloads.add(message.payload()));
        return payloads;
    }

    static void eventually(ThrowingRunnable assertions) {
        Awaitility.await()
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .ignoreExceptionsInstanceOf(RetriableException.class)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .atMost(PATIENCE)
                .untilAsserted(assertions);
    }

    private long offset(TopicPartition partition, OffsetSpec spec) {
        return Calls.await(admin().listOffsets(Map.of(partition, spec)).partitionResult(partition))
                .offset();
    }
}

package dev.waybill.kafka;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.BrokerBuilder;
import dev.waybill.MessageBroker;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;

/** Copies one topic to another exactly once, in this process or in one that dies. */
public final class Copier implements ProducerInterceptor<byte[], byte[]> {
    static final int CRASHED = 42;

    private static final int STORED_BEFORE_CRASH = 30;
    private static final AtomicInteger stored = new AtomicInteger();

    static Topic<String> input(String output) {
        return Topic.text(output + "-in").keyedBy(Copier::key).partitions(4);
    }

    static String key(String text) {
        return text.substring(0, text.indexOf(' '));
    }

    static List<String> texts(int count) {
        return IntStream.range(0, count).mapToObj(i -> "k" + i % 12 + " " + i).toList();
    }

    static long lag(KafkaCase test, MessageBroker broker) {
        return broker.admin().lag(input(test.name).name(), test.group).total().orElseThrow();
    }

    /** Waits for the copying to end, and checks that each key's texts were copied once and in order. */
    static void assertCopiedOnce(KafkaCase test, MessageBroker broker, List<String> sent) {
        KafkaCase.eventually(() -> assertThat(lag(test, broker)).isZero());
        broker.publish(test.topic.keyedBy(text -> text), "last");
        List<String> copies = test.committed(sent.size() + 1);
        assertThat(copies).last().isEqualTo("last");
        assertThat(copies.subList(0, copies.size() - 1).stream().collect(groupingBy(Copier::key)))
                .isEqualTo(sent.stream().collect(groupingBy(Copier::key)));
    }

    static MessageBroker start(String url, String output, String group, AtomicInteger handled) {
        return start(MessageBroker.builder().url(url), output, group, handled);
    }

    private static MessageBroker start(BrokerBuilder builder, String output, String group, AtomicInteger handled) {
        MessageBroker broker = builder.connectTimeout(Duration.ofMinutes(1)).build();
        Topic<String> copies = Topic.text(output).keyedBy(Copier::key).partitions(1);
        // A small window makes for many transactions.
        SubscribeOptions options = SubscribeOptions.group(group).window(4, 1 << 20);
        broker.subscribeTransactional(input(output), options, (message, sends) -> {
            sends.publish(copies, message.payload());
            handled.incrementAndGet();
        });
        return broker;
    }

    /** Starts a process that halts with offsets and records stored, in a transaction that it has not committed. */
    static Process fork(String url, String output, String group, Path log) throws IOException {
        String options = "?native.session.timeout.ms=2000&native.transaction.timeout.ms=5000";
        return new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Copier.class.getName(),
                        url + options,
                        output,
                        group)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }

    public static void main(String[] args) throws IOException {
        KafkaCustomizer crashing = (client, settings) -> {
            if (client == KafkaCustomizer.Client.PRODUCER) {
                settings.put("interceptor.classes", List.of(Copier.class));
            }
        };
        start(MessageBroker.builder().url(args[0]).customize(crashing), args[1], args[2], new AtomicInteger());
        System.in.readAllBytes(); // Until the test's process is gone.
        Runtime.getRuntime().halt(1);
    }

    @Override
    public void onAcknowledgement(RecordMetadata metadata, Exception failure) {
        if (failure == null && stored.incrementAndGet() == STORED_BEFORE_CRASH) {
            Runtime.getRuntime().halt(CRASHED);
        }
    }

    @Override
    public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
        return record;
    }

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
}

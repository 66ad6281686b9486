package dev.waybill.benchmarks.bare;

import dev.waybill.benchmarks.Confirmations;
import dev.waybill.benchmarks.Contender;
import dev.waybill.benchmarks.Load;
import dev.waybill.benchmarks.Order;
import dev.waybill.benchmarks.Tally;
import io.nats.client.Connection;
import io.nats.client.ConsumeOptions;
import io.nats.client.Dispatcher;
import io.nats.client.JetStream;
import io.nats.client.JetStreamManagement;
import io.nats.client.MessageConsumer;
import io.nats.client.Nats;
import io.nats.client.Options;
import io.nats.client.api.AckPolicy;
import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.api.StorageType;
import io.nats.client.api.StreamConfiguration;
import io.nats.client.impl.Headers;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;

/**
 * jnats on a file stream, with every publish confirmed and every message acknowledged. A keyed topic has a subject and
 * a consumer for each partition, which is what lets instances share it in order. It decodes on the client's dispatcher.
 */
final class BareNats implements Contender {
    private static final int UNCONFIRMED = 16_384;
    private static final int BATCH = 2_000;

    private final Connection connection;
    private final JetStream jetStream;

    BareNats(String url) throws IOException, InterruptedException {
        connection = Nats.connect(Options.builder()
                .server(url.replaceAll("\\?.*$", ""))
                .maxMessagesInOutgoingQueue(0)
                .build());
        jetStream = connection.jetStream();
    }

    @Override
    public void prepare(Load load) throws Exception {
        JetStreamManagement management = connection.jetStreamManagement();
        List<String> subjects = subjects(load);
        management.addStream(StreamConfiguration.builder()
                .name(stream(load))
                .subjects(subjects)
                .storageType(StorageType.File)
                .build());
        for (int partition = 0; partition < subjects.size(); partition++) {
            management.addOrUpdateConsumer(
                    stream(load),
                    ConsumerConfiguration.builder()
                            .durable(Load.GROUP + partition)
                            .filterSubject(subjects.get(partition))
                            .ackPolicy(AckPolicy.Explicit)
                            .maxAckPending(1_000_000)
                            .build());
        }
    }

    @Override
    public void publish(Load load) throws Exception {
        Confirmations confirmations = new Confirmations(load);
        Semaphore room = new Semaphore(UNCONFIRMED);
        List<String> subjects = subjects(load);
        for (Order order : load.orders()) {
            room.acquire();
            var unused = jetStream
                    .publishAsync(subject(subjects, order), headers(load, order), Wire.encode(order))
                    .whenComplete((ack, failure) -> {
                        room.release();
                        confirmations.report(failure);
                    });
        }
        confirmations.await();
    }

    @Override
    public void publishOne(Load load, Order order) throws Exception {
        jetStream.publish(subject(subjects(load), order), headers(load, order), Wire.encode(order));
    }

    @Override
    public void consume(Load load, Tally tally) throws Exception {
        Dispatcher dispatcher = connection.createDispatcher();
        List<MessageConsumer> consumers = new ArrayList<>();
        for (int partition = 0; partition < subjects(load).size(); partition++) {
            consumers.add(connection
                    .getConsumerContext(stream(load), Load.GROUP + partition)
                    .consume(ConsumeOptions.builder().batchSize(BATCH).build(), dispatcher, message -> {
                        tally.accept(Wire.decode(message.getData()));
                        message.ack();
                    }));
        }
        tally.await();
        connection.flush(Duration.ofSeconds(30));
        for (MessageConsumer consumer : consumers) {
            consumer.close();
        }
        connection.closeDispatcher(dispatcher);
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static String stream(Load load) {
        return load.topic().replace('.', '~');
    }

    private static List<String> subjects(Load load) {
        return load.keyed()
                ? IntStream.range(0, Load.PARTITIONS)
                        .mapToObj(partition -> load.topic() + "." + partition)
                        .toList()
                : List.of(load.topic());
    }

    private static String subject(List<String> subjects, Order order) {
        return subjects.get(Math.floorMod(order.customer().hashCode(), subjects.size()));
    }

    private static Headers headers(Load load, Order order) {
        Headers headers = new Headers()
                .put("ce-specversion", Wire.SPEC_VERSION)
                .put("ce-id", Wire.id())
                .put("ce-source", Wire.SOURCE)
                .put("ce-type", load.topic())
                .put("content-type", Wire.CONTENT_TYPE);
        return load.keyed() ? headers.put("ce-partitionkey", order.customer()) : headers;
    }
}

package dev.waybill.nats;

import dev.waybill.BrokerBuilder;
import dev.waybill.MessageBroker;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.spi.Transport;
import dev.waybill.testservers.NatsServer;
import io.nats.client.Connection;
import io.nats.client.ErrorListener;
import io.nats.client.JetStreamManagement;
import io.nats.client.Nats;
import io.nats.client.Options;
import io.nats.client.api.StreamConfiguration;
import io.nats.client.api.StreamInfoOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** A server, a plain client of it, and the brokers that tests open on it. */
final class Fixture implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(60);

    final NatsServer server;
    private final Queue<AutoCloseable> opened = new ConcurrentLinkedQueue<>();
    private Connection plain;

    Fixture() {
        this(NatsServer.start());
    }

    Fixture(NatsServer server) {
        this.server = server;
    }

    static String fresh() {
        return "t" + UUID.randomUUID().toString().substring(0, 8);
    }

    static void eventually(ThrowingRunnable assertions) {
        Awaitility.await()
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(PATIENCE)
                .untilAsserted(assertions);
    }

    static List<String> numbers(int from, int to) {
        return IntStream.range(from, to).mapToObj(Integer::toString).toList();
    }

    /** Subscribes, and gives the list that the payloads are added to. */
    static <T> List<T> collect(MessageBroker broker, Topic<T> topic, SubscribeOptions options) {
        List<T> payloads = new CopyOnWriteArrayList<>();
        broker.subscribe(topic, options, message -> payloads.add(message.payload()));
        return payloads;
    }

    MessageBroker connect() {
        return connect(builder -> builder);
    }

    MessageBroker connect(UnaryOperator<BrokerBuilder> settings) {
        return closing(settings.apply(MessageBroker.builder().url(server.url()).requestTimeout(PATIENCE))
                .build());
    }

    /** The adapter itself, past the engine. */
    Transport transport() {
        return transport(server.url());
    }

    Transport transport(String url) {
        AtomicReference<Transport> real = new AtomicReference<>();
        connect(builder -> builder.url(url).decorateTransport(transport -> {
            real.set(transport);
            return transport;
        }));
        return real.get();
    }

    Relay relay() throws IOException {
        return closing(new Relay(server.port()));
    }

    synchronized Connection plain() throws Exception {
        if (plain == null) {
            plain = closing(Nats.connect(Options.builder()
                    .servers(server.url().split(","))
                    .connectionTimeout(PATIENCE)
                    .maxReconnects(-1)
                    .reconnectWait(Duration.ofMillis(100))
                    .errorListener(new ErrorListener() {})
                    .build()));
        }
        return plain;
    }

    JetStreamManagement manage() throws Exception {
        return plain().jetStreamManagement();
    }

    void addStream(String name, String... subjects) throws Exception {
        manage().addStream(StreamConfiguration.builder()
                .name(name)
                .subjects(subjects)
                .build());
    }

    StreamConfiguration config(String stream) throws Exception {
        return manage().getStreamInfo(stream).getConfiguration();
    }

    long stored(String stream) throws Exception {
        return manage().getStreamInfo(stream).getStreamState().getMsgCount();
    }

    Set<String> leases(String stream) throws Exception {
        return manage().getStreamInfo(Leases.STREAM, StreamInfoOptions.filterSubjects("*." + stream + ".>"))
                .getStreamState()
                .getSubjectMap()
                .keySet();
    }

    private <C extends AutoCloseable> C closing(C resource) {
        opened.add(resource);
        return resource;
    }

    @Override
    public void close() {
        try {
            for (AutoCloseable resource : opened) {
                resource.close();
            }
        } catch (Exception e) {
            throw new AssertionError(e);
        } finally {
            server.close();
        }
    }
}

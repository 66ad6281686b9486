package dev.waybill.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.waybill.BrokerBuilder;
import dev.waybill.MessageBroker;
import dev.waybill.testservers.Ports;
import dev.waybill.testservers.RabbitServer;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** One test's connections to a server: Waybill's, and a plain client's. All are closed with it. */
final class Fixture implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(60);

    /** A name that no other test uses. */
    final String name = "t" + UUID.randomUUID().toString().substring(0, 8);

    private final RabbitServer server;
    private final Queue<AutoCloseable> open = new ConcurrentLinkedQueue<>();
    private Connection plain;
    private String host = "/";

    /** Started by the first test that needs it, and ends with this JVM. */
    private static final class Shared {
        static final RabbitServer SERVER = RabbitServer.secured("");
    }

    Fixture() {
        this(Shared.SERVER);
    }

    Fixture(RabbitServer server) {
        this.server = server;
    }

    RabbitServer server() {
        return server;
    }

    MessageBroker connect() {
        return connect("");
    }

    MessageBroker connect(String query) {
        return connect(MessageBroker.builder().url(url("guest") + "?" + query));
    }

    /** From now on connects to a new virtual host, which has these users too. */
    void moveToOwnHost(Map<String, RabbitServer.Rights> users) {
        server.addVirtualHost(name, users);
        host = name;
    }

    String url(String user) {
        return server.url().replace("//guest:", "//" + user + ":") + "/" + URLEncoder.encode(host, UTF_8);
    }

    /** What the server has refused in this test's own virtual host, as it has logged it. */
    List<String> errors() throws Exception {
        String marker = "marker-" + UUID.randomUUID();
        Channel doomed = plain();
        assertThatIOException().isThrownBy(() -> doomed.queueDeclarePassive(marker));
        eventually(() -> assertThat(server.log()).contains(marker));
        return server.log()
                .lines()
                .filter(line -> line.contains("channel exception") && line.contains(name))
                .toList();
    }

    MessageBroker connect(BrokerBuilder builder) {
        return closing(builder.build());
    }

    /** A way to the server that can be cut. */
    Relay relay() throws IOException {
        return closing(new Relay(server.port(0)));
    }

    private <C extends AutoCloseable> C closing(C resource) {
        open.add(resource);
        return resource;
    }

    /** A fresh channel of a client that knows nothing of Waybill. */
    synchronized Channel plain() throws IOException, TimeoutException {
        if (plain == null || !plain.isOpen()) {
            ConnectionFactory factory = new ConnectionFactory();
            factory.setHost(Ports.HOST);
            factory.setPort(server.port(0));
            factory.setVirtualHost(host);
            factory.setAutomaticRecoveryEnabled(false);
            plain = factory.newConnection();
            open.add(plain::abort);
        }
        return plain.createChannel();
    }

    int ready(String queue) throws Exception {
        try (Channel channel = plain()) {
            return channel.queueDeclarePassive(queue).getMessageCount();
        }
    }

    /** The rows of a {@code rabbitmqctl} listing that concern this test, with its name written as T. */
    List<String> list(String... command) {
        return server.control(command)
                .lines()
                .filter(line -> line.contains(name))
                .map(line -> line.replace(name, "T").replace('\t', ' ').strip())
                .toList();
    }

    static void eventually(ThrowingRunnable assertions) {
        Awaitility.await()
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .ignoreExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(PATIENCE)
                .untilAsserted(assertions);
    }

    /** The numbers from the first up to the second, as text. */
    static List<String> numbers(int from, int to) {
        return IntStream.range(from, to).mapToObj(Integer::toString).toList();
    }

    @Override
    public void close() throws Exception {
        for (AutoCloseable resource : open) {
            resource.close();
        }
    }
}

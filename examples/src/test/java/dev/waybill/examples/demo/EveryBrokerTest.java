package dev.waybill.examples.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.waybill.Capability;
import dev.waybill.MessageBroker;
import dev.waybill.testservers.PubSubServer;
import dev.waybill.testservers.TestServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The same code on every broker, in one JVM with every vendor's client on its class path. */
@ParameterizedClass
@ValueSource(strings = {"memory", "kafka", "rabbitmq", "nats", "redis", "pubsub", "servicebus"})
class EveryBrokerTest {
    private static TestServer server;

    @Parameter
    String broker;

    @BeforeParameterizedClassInvocation
    static void startServer(String broker) {
        boolean required = !broker.equals("pubsub") || Boolean.parseBoolean(System.getenv("CI"));
        assumeTrue(required || PubSubServer.isInstalled(), PubSubServer.HOW_TO_INSTALL);
        if (!broker.equals("memory")) {
            server = TestServer.start(broker, TestServer.Tuning.QUICK_START);
        }
    }

    @AfterParameterizedClassInvocation
    static void stopServer() {
        try (TestServer started = server) {
            server = null;
        }
    }

    @Test
    void theDemoRuns() throws Exception {
        ByteArrayOutputStream account = new ByteArrayOutputStream();
        Demo.run(MessageBroker.builder().url(url()), new PrintStream(account, true, UTF_8), Duration.ofMinutes(1));

        assertThat(account.toString(UTF_8)).contains("The outcome is right");
    }

    @Test
    void traceContextAndBaggageSurviveEveryWayOfDelivery() {
        assertThat(TracedJourney.run(url()))
                .containsOnlyKeys("published", "durably retried", "replayed", "delayed", "forwarded", "requested")
                .allSatisfy((way, context) -> assertThat(context).as(way).isEqualTo(TracedJourney.SENT));
    }

    @Test
    void theManualSaysWhatItCanDo() throws IOException {
        List<List<String>> table = Files.readAllLines(Path.of("../docs/features.md")).stream()
                .dropWhile(line -> !line.equals("<!-- capabilities -->"))
                .skip(1)
                .takeWhile(line -> line.startsWith("|"))
                .map(line -> List.of(line.replace("`", "").split(" *\\| *", -1)))
                .toList();

        try (MessageBroker connected = MessageBroker.connect(url())) {
            int column = table.get(0).indexOf(connected.brokerName());
            assertThat(table.stream().skip(2).map(row -> row.get(1) + " " + row.get(column)))
                    .containsExactlyElementsOf(Stream.of(Capability.values())
                            .map(each -> each + (connected.supports(each) ? " yes" : " no"))
                            .toList());
        }
    }

    private String url() {
        return broker.equals("memory") ? "memory://" : server.url();
    }
}

package dev.waybill.examples.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.waybill.MessageBroker;
import dev.waybill.testservers.PubSubServer;
import dev.waybill.testservers.TestServer;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The same demo on every real broker, in one JVM with every vendor's client on its class path. */
class EveryBrokerTest {

    @ParameterizedTest
    @ValueSource(strings = {"kafka", "rabbitmq", "nats", "redis", "pubsub", "servicebus"})
    void theDemoRunsOn(String broker) throws Exception {
        boolean required = !broker.equals("pubsub") || Boolean.parseBoolean(System.getenv("CI"));
        assumeTrue(required || PubSubServer.isInstalled(), PubSubServer.HOW_TO_INSTALL);

        try (TestServer server = TestServer.start(broker, TestServer.Tuning.QUICK_START)) {
            assertThat(account(server.url())).contains("The outcome is right");
        }
    }

    @Test
    void theDemoRunsInMemory() throws Exception {
        assertThat(account("memory://")).contains("The outcome is right");
    }

    private static String account(String url) throws Exception {
        ByteArrayOutputStream account = new ByteArrayOutputStream();
        Demo.run(MessageBroker.builder().url(url), new PrintStream(account, true, UTF_8), Duration.ofMinutes(1));
        return account.toString(UTF_8);
    }
}

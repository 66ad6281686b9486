package dev.waybill.testservers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServeTest {
    @TempDir
    Path temp;

    @Test
    void aServerAndItsDataGoWhenItsParentIsKilled() throws Exception {
        Process parent = serve(" Kafka");
        URI url;
        try {
            url = URI.create(parent.inputReader(UTF_8).readLine());
            new Socket(InetAddress.getLoopbackAddress(), url.getPort()).close();
            assertThat(temp).isNotEmptyDirectory();
        } finally {
            parent.destroyForcibly();
        }

        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(temp).isEmptyDirectory());
        assertThatThrownBy(() -> new Socket(InetAddress.getLoopbackAddress(), url.getPort()).close())
                .isInstanceOf(ConnectException.class);
    }

    @Test
    void anUnknownBrokerGetsTheChoices() throws Exception {
        Process parent = serve("kafak");

        assertThat(parent.waitFor()).isEqualTo(2);
        assertThat(parent.errorReader(UTF_8).lines())
                .contains(
                        "There is no server for 'kafak'. Choose from: kafka, rabbitmq, nats, redis, pubsub, servicebus");
    }

    private Process serve(String broker) throws Exception {
        return new ProcessBuilder(
                        Child.jdkTool("java"),
                        "-Djava.io.tmpdir=" + temp,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Serve.class.getName(),
                        broker)
                .start();
    }
}

package dev.waybill.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.examples.demo.Demo;
import dev.waybill.testservers.KafkaServer;
import dev.waybill.testservers.Ports;
import java.io.File;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The demo as {@code scripts/demo} starts it. */
@Tag("packaged")
@ExtendWith(SharedKafka.class)
class DemoProgramTest {

    @Test
    void runsInMemoryAndTwiceOnKafka(KafkaServer kafka) throws Exception {
        for (Launch launch : List.of(demo(), demo(kafka.url()), demo(kafka.url()))) {
            assertThat(launch.success()).contains("The outcome is right").doesNotContain("another run");
            assertThat(launch.err()).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "hunter2", "pigeon://user:hunter2@", "kafka://user:hunter2@", "memory://?pasword=hunter2"})
    void aBadUrlGetsAPlainLine(String url) throws Exception {
        assertPlainFailure(demo(url));
    }

    @Test
    void aSilentBrokerGetsAPlainLine() throws Exception {
        try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getAllByName(Ports.HOST)[0])) {
            String address = Ports.HOST + ":" + silent.getLocalPort();
            Launch launch = demo("kafka+ssl://user:hunter2@" + address + "?connectTimeout=1s");
            assertPlainFailure(launch);
            assertThat(launch.err()).contains(address);
        }
    }

    private static void assertPlainFailure(Launch launch) {
        assertThat(launch.failure())
                .startsWith("The demo cannot run.")
                .hasLineCount(1)
                .doesNotContain("hunter2");
        assertThat(launch.out()).isEmpty();
    }

    private static Launch demo(String... url) throws Exception {
        List<String> arguments = new ArrayList<>(List.of(
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=off",
                "-cp",
                "target/classes" + File.pathSeparator + Launch.jars(jar -> true),
                Demo.class.getName()));
        arguments.addAll(List.of(url));
        return Launch.java(Map.of(), arguments);
    }
}

package dev.waybill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.waybill.MessageBroker;
import dev.waybill.Topic;
import dev.waybill.testservers.NatsServer;
import dev.waybill.testservers.TestServer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What only a process shows: signals, pipes, the locale and the heap. */
class ProcessTest {
    private static final int SIGTERM = 143;
    private static TestServer server;
    private static MessageBroker broker;

    @TempDir
    Path folder;

    private Launcher launcher;

    @BeforeAll
    static void start() {
        server = TestServer.start("nats", TestServer.Tuning.QUICK_START);
        broker = MessageBroker.connect(server.url());
    }

    @AfterAll
    static void stop() {
        broker.close();
        server.close();
    }

    @BeforeEach
    void prepare() {
        launcher = new Launcher(server.url(), folder);
    }

    private static long lag(String topic, String group) {
        return broker.admin().lag(topic, group).total().orElseThrow();
    }

    @Test
    void aReaderThatLeavesTakesOnlyWhatItRead() throws Exception {
        assumeTrue(Files.exists(Path.of("/proc/self/fd")), "Only Linux tells what is left in a pipe.");
        broker.publishAll(Topic.text("piped"), Orders.bodies(200));

        Outcome outcome = launcher.run("waybill consume piped --group head | head -n 3");

        assertThat(outcome.expect(Exit.PIPE_CLOSED).out()).hasLineCount(3);
        assertThat(lag("piped", "head")).isEqualTo(197);
    }

    @Test
    void aSignalStopsAPublishThatAwaitsInputAndSaysWhere() throws Exception {
        broker.admin().declare(Topic.text("typed"), "reader");
        try (Launcher.Running publishing = launcher.start("exec waybill publish typed --header note=\u00e9")) {
            publishing.process().getOutputStream().write("\"\u00e9\"\n{\"half\":".getBytes(UTF_8));
            publishing.process().getOutputStream().flush();
            Orders.await(() -> lag("typed", "reader") == 1);
            publishing.process().toHandle().destroy();

            assertThat(publishing.outcome())
                    .isEqualTo(new Outcome(SIGTERM, "", "1 message was published. To go on, add --from-line 2.\n"));
        }
        try (Launcher.Running consuming = launcher.start("exec waybill consume typed --group reader --json")) {
            Orders.await(() -> lag("typed", "reader") == 0);
            consuming.process().toHandle().destroy();

            assertThat(consuming.outcome().out()).contains("\"note\":\"\u00e9\"", "\"payload\":\"\u00e9\"");
            assertThat(consuming.outcome().err()).isEmpty();
        }
    }

    @Test
    void aKilledMoveLosesNothing() throws Exception {
        int count = 20_000;
        Orders.publish(broker, 0, count);
        try (TestServer other = TestServer.start("redis", TestServer.Tuning.QUICK_START);
                MessageBroker target = MessageBroker.connect(other.url())) {
            target.admin().declare(Orders.TOPIC, "billing");
            String move = "move orders --to " + other.url();
            try (Launcher.Running killed = launcher.start("exec waybill " + move + " --follow")) {
                Orders.await(
                        () -> target.admin().lag("orders", "billing").total().orElseThrow() > 0);
            }

            assertThat(new TestShell(server.url()).run(move).ok()).endsWith("is now 0.\n");
            Orders.assertAllInOrder(Orders.collect(target, "billing"), count);
        }
    }

    @Test
    void anInputLargerThanTheHeapIsStreamed() throws Exception {
        String line = "{\"note\":\"" + "x".repeat(10_000) + "\"}";
        Outcome outcome = launcher.run(
                "JAVA_OPTS=\"$JAVA_OPTS -Xmx96m\" waybill publish large < <(yes '" + line + "' | head -n 12000)");
        assertThat(outcome.ok()).isEqualTo("Published 12,000 messages to large.\n");
    }

    @Test
    void aRefusedPasswordIsNotShownEvenInTheClientsLogs() throws Exception {
        try (TestServer guarded = NatsServer.configured("authorization { user: me, password: right }")) {
            Outcome outcome = launcher.run(
                    "waybill topics --verbose --url " + guarded.url().replaceFirst("//(.*@)?", "//me:hunter2@"));
            assertThat(outcome.error(Exit.DENIED)).contains("    at ").doesNotContain("hunter2");
        }
    }
}

package dev.waybill.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.waybill.Capability;
import dev.waybill.MessageBroker;
import dev.waybill.testservers.PubSubServer;
import dev.waybill.testservers.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** One scenario on each broker. Since starting a JVM is dear, only some of its commands run as processes. */
@Execution(ExecutionMode.CONCURRENT)
class EveryBrokerTest {
    @TempDir
    Path folder;

    private String url;

    @ParameterizedTest
    @ValueSource(strings = {"kafka", "rabbitmq", "pubsub", "servicebus", "nats", "redis"})
    void anOperatorsDay(String name) throws Exception {
        boolean required = !name.equals("pubsub") || Boolean.parseBoolean(System.getenv("CI"));
        assumeTrue(required || PubSubServer.isInstalled(), PubSubServer.HOW_TO_INSTALL);
        try (TestServer server = TestServer.start(name, TestServer.Tuning.QUICK_START);
                MessageBroker broker = MessageBroker.connect(server.url())) {
            url = server.url();
            waybill("declare orders --keyed --partitions 2 --group billing,audit,export")
                    .ok();
            publishAndConsume();
            TestShell.Running verifying = new TestShell(url).start("verify --timeout 2m");
            String target = "memory://" + UUID.randomUUID();
            TestShell.Running moving = new TestShell(url).start("move orders -g export --idle 5s --to " + target);
            deadLetters(broker, !name.equals("pubsub"));

            assertThat(moving.outcome().ok()).startsWith("Moved 20 messages");
            Orders.assertAllInOrder(
                    new TestShell(target)
                            .run("consume orders -g billing -n 20")
                            .ok()
                            .lines()
                            .toList(),
                    20);
            assertThat(verifying.outcome().ok().lines()).hasSize(5);
            look(broker);
            server.kill();
            assertThat(waybill("plan orders --keyed -g billing").ok()).contains("billing", "RIGHT");
            assertThat(waybill("health --option connectTimeout=1s")
                            .expect(Exit.DOWN)
                            .out())
                    .contains("down");
        }
    }

    private Outcome waybill(String line) {
        return new TestShell(url).run(line);
    }

    private void publishAndConsume() throws Exception {
        Files.write(folder.resolve("orders.jsonl"), Orders.bodies(20));
        Outcome outcome = new Launcher(url, folder).run("""
                waybill publish orders orders.jsonl --key-field customer --id-field n --option connectTimeout=1m >published &&
                waybill consume orders --group audit --count 20 --option connectTimeout=1m | cat""");
        assertThat(outcome.error(Exit.OK)).as("the clients' noise").isEmpty();
        Orders.assertAllInOrder(outcome.out().lines().toList(), 20);
    }

    private void deadLetters(MessageBroker broker, boolean canPeek) {
        Orders.fail(broker, "billing", 20, n -> new IOException(n < 3 ? "Timeout" : "Broken"));
        JsonNode rows = waybill("dlq list orders -g billing --json").json();
        Outcome dryRun = waybill("dlq replay orders -g billing --reason timeout --dry-run");
        if (canPeek) {
            assertThat(dryRun.ok()).startsWith("Would replay 3 ");
        } else {
            assertThat(rows.get(0).get("count").isNull()).isTrue();
            assertThat(dryRun.error(Exit.NOT_SUPPORTED)).contains("--requeue");
            rows = waybill("dlq list orders -g billing --json --requeue").json();
        }
        assertThat(rows.valueStream().map(row -> row.get("count").asInt())).containsExactly(17, 3);
        assertThat(waybill("dlq replay orders -g billing --reason timeout").ok())
                .startsWith("Replayed 3 ");
        assertThat(waybill("consume orders -g billing -n 3").ok().lines())
                .containsExactlyInAnyOrderElementsOf(Orders.bodies(3));
    }

    private void look(MessageBroker broker) {
        assertThat(waybill("topics --json").json().findValuesAsString("topic")).containsExactly("orders");
        assertThat(waybill("move orders --to '" + url + "'").error(Exit.USAGE)).contains("itself");
        JsonNode audit =
                waybill("top orders -g audit --interval 1ms --json").json().get(0);
        assertThat(audit.get("lag").toString()).isEqualTo(broker.supports(Capability.LAG) ? "0" : "null");
        Outcome sought = waybill("seek orders -g audit --to latest --yes");
        sought.expect(broker.supports(Capability.SEEK) ? Exit.OK : Exit.NOT_SUPPORTED);
    }
}

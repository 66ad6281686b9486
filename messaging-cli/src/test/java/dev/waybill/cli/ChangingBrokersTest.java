package dev.waybill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.MessageBroker;
import dev.waybill.testservers.TestServer;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** The manual's procedure, with its own commands, from Redis to NATS while a producer and two groups run. */
class ChangingBrokersTest {
    private final AtomicInteger published = new AtomicInteger();
    private Iterator<String> commands;

    @Test
    void nothingIsLostOrOutOfOrder() throws Exception {
        try (TestServer oldServer = TestServer.start("redis", TestServer.Tuning.QUICK_START);
                TestServer newServer = TestServer.start("nats", TestServer.Tuning.QUICK_START);
                MessageBroker old = MessageBroker.connect(oldServer.url());
                MessageBroker fresh = MessageBroker.connect(newServer.url())) {
            commands = String.join("", Page.named("changing-brokers.md").blocks("sh"))
                    .lines()
                    .filter(line -> line.strip().startsWith("waybill "))
                    .map(line -> line.strip()
                            .substring("waybill ".length())
                            .replace("\"$OLD\"", oldServer.url())
                            .replace("\"$NEW\"", newServer.url()))
                    .iterator();
            old.admin().declare(Orders.TOPIC, "billing", "shipping");
            Map<String, List<String>> handled =
                    Map.of("billing", Orders.collect(old, "billing"), "shipping", Orders.collect(old, "shipping"));
            produce(old);

            run("declare");
            TestShell shell = new TestShell("");
            TestShell.Running moving = shell.start(next("move"));
            Orders.await(() -> shell.soFar().contains("Moving orders"));
            produce(old);

            awaitNoLag(next("lag"), "");
            handled.forEach((group, bodies) -> {
                old.stop(group);
                produce(old);
                fresh.subscribe(Orders.TOPIC, group, message -> bodies.add(message.payload()));
                produce(old);
            });

            awaitNoLag(next("lag"), "move-to-");
            produce(fresh);
            moving.interrupt().expect(Exit.INTERRUPTED);

            assertThat(run("dlq list")).isEmpty();
            run("delete");
            produce(fresh);
            assertThat(commands).isExhausted();
            assertThat(old.admin().topics()).isEmpty();
            handled.values().forEach(bodies -> Orders.assertAllInOrder(bodies, published.get()));
        }
    }

    private void produce(MessageBroker broker) {
        Orders.publish(broker, published.get(), published.addAndGet(200));
    }

    private String next(String command) {
        String line = commands.next();
        assertThat(line).startsWith(command);
        return line;
    }

    private String run(String command) {
        return new TestShell("").run(next(command) + " --yes").ok();
    }

    private static void awaitNoLag(String command, String groups) {
        Orders.await(() -> new TestShell("")
                .run(command + " --json")
                .json()
                .valueStream()
                .filter(row -> row.get("group").asString().startsWith(groups))
                .allMatch(row -> row.get("lag").asLong() == 0));
    }
}

package dev.waybill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.EncodedMessage;
import dev.waybill.MessageBroker;
import dev.waybill.PublishOptions;
import dev.waybill.Topic;
import dev.waybill.testservers.TestServer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class MoveTest extends MemoryCase {
    private final String other = "memory://" + UUID.randomUUID();
    private final MessageBroker target = MessageBroker.connect(other + "?maxMessageBytes=64KiB");
    private final String move = "move orders --to " + other;

    @AfterEach
    void closeTarget() {
        target.close();
    }

    @Test
    void itCopiesExactlyAndGoesOnWhereItEnded() {
        orders(0);
        List<EncodedMessage> messages = awkward(Orders.TOPIC);
        broker.forwardAll(messages);

        assertThat(waybill(move).ok()).startsWith("Moved 6 messages.");
        assertThat(stored(target, "orders", 6)).isEqualTo(messages);
        assertThat(target.admin().describe("orders").keyed()).contains(true);
        assertThat(target.admin().describe("orders").partitions()).hasSize(2);
        assertThat(Inventory.names(target.admin().groups())).containsExactly("billing");
        assertThat(lag("billing")).isEqualTo(6);

        Orders.publish(broker, 0, 1);
        assertThat(waybill(move).ok()).startsWith("Moved 1 message.");
        assertThat(waybill(move + " --to-topic second").ok()).startsWith("Moved 7 messages.");
    }

    @Test
    void itEndsThoughProducersGoOn() throws Exception {
        orders(2_000);
        TestShell.Running moving = shell().start(move + " --idle 1s");
        AtomicInteger next = new AtomicInteger(2_000);
        Orders.await(() -> {
            Orders.publish(broker, next.get(), next.incrementAndGet());
            return moving.task().isDone();
        });
        assertThat(moving.outcome().ok()).startsWith("Moved 2,");

        waybill(move).ok();
        Orders.assertAllInOrder(Orders.collect(target, "billing"), next.get());
    }

    @Test
    void anExpiredMessageIsCountedAndKept() {
        orders(1);
        broker.publish(Orders.TOPIC, "stale", PublishOptions.defaults().key("k").expiresAt(Instant.EPOCH));

        assertThat(waybill(move + " -g billing").ok()).startsWith("Moved 1 message, and left 1 expired one");
        assertThat(broker.deadLetters("orders", "billing").count()).hasValue(1);
    }

    @Test
    void followingRidesOutAnOutageOfTheTarget() throws Exception {
        orders(100);
        try (TestServer server = TestServer.start("nats", TestServer.Tuning.QUICK_START)) {
            TestShell shell = shell();
            TestShell.Running moving =
                    shell.start("move orders -g billing --follow --to-option sendTimeout=2s --to " + server.url());
            Orders.await(() -> lag("billing") == 0);
            server.kill();
            Orders.publish(broker, 100, 200);
            Orders.await(() -> shell.soFar().contains("Trying again"));
            server.restart();
            Orders.await(() -> lag("billing") == 0);

            assertThat(moving.interrupt().error(Exit.INTERRUPTED)).contains("Nothing is lost");
            try (MessageBroker restarted = MessageBroker.connect(server.url())) {
                Orders.assertAllInOrder(Orders.collect(restarted, "billing"), 200);
            }
        }
    }

    @Test
    void aRefusedMessageStopsItWithItsKeyIntact() {
        orders(0);
        broker.publishAll(
                Orders.TOPIC,
                List.of("1", "x".repeat(100_000), "3"),
                body -> PublishOptions.defaults().key("k"));

        assertThat(waybill(move + " --follow -g billing").error(Exit.FAILED))
                .contains("The target: ", "Nothing is lost");

        assertThat(lag("billing")).isGreaterThanOrEqualTo(2);
        assertThat(new TestShell(other)
                        .run("consume orders -g billing --timeout 300ms")
                        .ok())
                .doesNotContain("3");
    }

    @Test
    void itRefusesTheTopicItselfUnderAnyAddress() {
        orders(1);
        for (String alias :
                List.of(url, url + "?name=other", url + " --to-topic alias --to-option bind.topic.alias=orders")) {
            assertThat(waybill("move orders --to " + alias).error(Exit.USAGE)).contains("orders itself");
        }
        assertThat(broker.admin().groups()).hasSize(1);
        assertThat(lag("billing")).isEqualTo(1);
    }

    @Test
    void itRefusesAnotherKeyingAndAsksBeforeTakingFromARunningGroup() {
        orders(0);
        target.admin().declare(Topic.bytes("orders"));
        assertThat(waybill(move).error(Exit.USAGE)).contains("keyed at the source and unkeyed at the target");
        Orders.collect(broker, "billing");
        assertThat(waybill(move + " -g billing").error(Exit.NOT_CONFIRMED)).contains("running instances of billing");
    }

    @Test
    void itsGroupFollowsTheTargetAndNotTheCredentials() {
        Function<String, String> group = text -> Address.of(text, Map.of()).groupFor("orders");
        assertThat(group.apply("amqp://me:old@host/shop"))
                .startsWith("move-to-amqp-")
                .isEqualTo(group.apply("amqp://you:new@host/shop?sendTimeout=1m"))
                .isNotEqualTo(group.apply("amqp://me:old@host/other"));
        assertThat(group.apply("Endpoint=sb://one/;SharedAccessKey=a"))
                .isEqualTo(group.apply("SharedAccessKey=b;Endpoint=sb://one/"));
    }
}

package dev.waybill.rabbitmq;

import static dev.waybill.rabbitmq.Fixture.eventually;
import static dev.waybill.rabbitmq.Fixture.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import dev.waybill.MessageBroker;
import dev.waybill.PublishException;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import dev.waybill.testservers.RabbitServer;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A server with tight limits, whose state the tests change one at a time. */
@Execution(ExecutionMode.SAME_THREAD)
class StrictServerTest {
    private static RabbitServer server;

    private final Fixture rabbit = new Fixture(server);
    private final Topic<String> topic = Topic.text(rabbit.name);
    private final Seen seen = new Seen();

    @BeforeAll
    static void start() {
        server = RabbitServer.secured("consumer_timeout = 8000\nmax_message_size = 100000\n");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @AfterEach
    void close() throws Exception {
        rabbit.close();
    }

    @Test
    void messagesThatWaitBeyondTheConsumerTimeoutAreHandledOnceAndInOrder() {
        server.control("eval", "application:set_env(rabbit, channel_tick_interval, 500)."); // It looks once a minute.
        Owned owned = new Owned();
        MessageBroker broker = rabbit.connect(MessageBroker.builder()
                .url(server.url() + "?consumerTimeout=3s")
                .observer(owned));
        Topic<String> oneKey = topic.keyedBy(text -> "k").partitions(1);
        Seen copy = new Seen();
        List<Subscription> subscriptions = List.of(
                broker.subscribe(oneKey, "billing", seen),
                broker.subscribe(oneKey, SubscribeOptions.broadcast(), copy));
        subscriptions.forEach(Subscription::pause);
        broker.publishAll(oneKey, numbers(0, 600));
        Topic<String> reminders = Topic.text(rabbit.name + "-reminders");
        Seen reminded = new Seen();
        broker.subscribe(reminders, "mail", reminded);
        broker.publish(reminders, "held by a relay", PublishOptions.defaults().delay(Duration.ofSeconds(8)));

        // Each takes over 2.1 s, so four are longer than the server waits.
        eventually(() -> assertThat(owned.revocations).hasValueGreaterThanOrEqualTo(4));
        subscriptions.forEach(Subscription::resume);

        assertThat(copy.await(600)).isEqualTo(numbers(0, 600));
        assertThat(seen.await(600)).isEqualTo(numbers(0, 600));
        assertThat(reminded.await(1)).hasSize(1);
        assertThat(owned.losses).hasValue(0);
    }

    @Test
    void messageOverTheServersLimitIsRefusedInItsWords() {
        MessageBroker broker = rabbit.connect();
        broker.subscribe(topic, "billing", seen);

        assertThatThrownBy(() -> broker.publish(topic, "x".repeat(100_001)))
                .isInstanceOfSatisfying(
                        PublishException.class,
                        e -> assertThat(e.isOutcomeUnknown()).isFalse())
                .hasMessageContaining("100000");
        assertThatThrownBy(() -> rabbit.connect("maxMessageBytes=1KiB").publish(topic, "x".repeat(2_000)))
                .isInstanceOf(PublishException.class)
                .hasMessageContaining("1024");
        broker.publish(topic, "next");
        assertThat(seen.await(1)).containsExactly("next");
    }

    @Test
    void alarmShowsInHealthBoundsPublishesAndStopsNoConsumer() throws Exception {
        MessageBroker broker = rabbit.connect("sendTimeout=3s");
        MessageBroker leaver = rabbit.connect("closeTimeout=2s");
        broker.admin().declare(topic, "billing");
        broker.publishAll(topic, numbers(0, 1_000));
        leaver.publish(topic, "1000");
        for (int i = 0;
                i < 5;
                i++) { // Its first message is then suspected of crashes, which are counted by publishing.
            try (Channel plain = rabbit.plain()) {
                assertThat(plain.basicGet(Names.group(rabbit.name, "billing"), false))
                        .isNotNull();
            }
            eventually(() -> assertThat(rabbit.ready(Names.group(rabbit.name, "billing")))
                    .isEqualTo(1_001));
        }
        server.control("set_vm_memory_high_watermark", "0");
        try {
            // More than the sockets hold, so that the writers are stuck.
            List<CompletableFuture<Receipt>> sends = Stream.of(leaver, broker)
                    .flatMap(sender -> Stream.generate(() -> sender.publishAsync(topic, "x".repeat(90_000)))
                            .limit(150))
                    .toList();
            eventually(() -> assertThat(broker.health().problems())
                    .singleElement()
                    .asString()
                    .contains("alarm"));
            leaver.close();
            eventually(() -> assertThat(sends).allMatch(CompletableFuture::isDone));
            assertThat(sends.get(sends.size() - 1)).isCompletedExceptionally();

            broker.subscribe(topic, "billing", seen);
            eventually(() ->
                    assertThat(seen.payloads().containsAll(numbers(0, 1_001))).isTrue());
        } finally {
            server.control("set_vm_memory_high_watermark", "0.4");
        }

        eventually(() -> assertThat(broker.health().isUp()).isTrue());
        eventually(() -> broker.publish(topic, "after"));
        eventually(() -> assertThat(seen.payloads().contains("after")).isTrue());
    }

    @Test
    void queueThatWasCreatedJustBeforeAKillKeepsItsMessagesAndNoBroadcastIsLeft() {
        MessageBroker broker = rabbit.connect();
        Subscription broadcast = broker.subscribe(topic, SubscribeOptions.broadcast(), message -> {});
        broker.subscribe(topic, SubscribeOptions.group("billing").withoutDeadLetters(), seen)
                .close();
        broker.publish(topic, "confirmed");

        server.kill();
        broadcast.close();
        server.restart();

        broker.subscribe(topic, "billing", seen);
        assertThat(seen.await(1)).containsExactly("confirmed");
        assertThat(rabbit.list("list_exchanges", "name")).noneMatch(name -> name.contains("broadcast"));
    }

    @Test
    void manySubscriptionsShareTwoConnectionsAndCloseLeavesNoThread() {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        MessageBroker broker = rabbit.connect("name=" + rabbit.name);
        Topic<String> heard = topic.allowingNoSubscribers();
        IntStream.range(0, 200).forEach(i -> broker.subscribe(heard, SubscribeOptions.broadcast(), seen));
        broker.publish(heard, "x");
        seen.await(200);
        assertThat(rabbit.list("list_connections", "client_properties")).hasSize(2);

        broker.close();

        assertThat(rabbit.list("list_connections", "client_properties")).isEmpty();
        eventually(() -> assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> !before.contains(thread))
                .map(Thread::getName)
                .noneMatch(name -> name.matches("(?i).*(rabbitmq|amqp).*")));
    }
}

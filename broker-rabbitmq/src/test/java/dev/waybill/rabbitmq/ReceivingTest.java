package dev.waybill.rabbitmq;

import static dev.waybill.rabbitmq.Fixture.eventually;
import static dev.waybill.rabbitmq.Fixture.numbers;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import dev.waybill.DeadLetters;
import dev.waybill.Endpoint;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingNotSupportedException;
import dev.waybill.PublishException;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReceivingTest {
    private final Fixture rabbit = new Fixture();
    private final Topic<String> topic = Topic.text(rabbit.name);
    private final Topic<String> oneKey = topic.keyedBy(text -> "k").partitions(1);
    private final SubscribeOptions group = SubscribeOptions.group("billing").withoutDeadLetters();
    private final String queue = Names.group(rabbit.name, "billing");
    private final String partition = Names.partition(rabbit.name, "billing", 0);
    private final Seen seen = new Seen();

    @AfterEach
    void close() throws Exception {
        rabbit.close();
    }

    /** More than RabbitMQ 4's default delivery limit, by instances whose windows differ. */
    @Test
    void manyHandoversDeleteNothingAndKeepTheOrder() {
        MessageBroker broker = rabbit.connect();
        broker.admin().declare(oneKey, "billing");
        broker.publishAll(oneKey, numbers(0, 100));

        for (int round = 0; round < 24; round++) {
            Seen refused = new Seen();
            SubscribeOptions options =
                    group.window(round % 2 == 0 ? 4_000 : 40, 1 << 20).retry(RetryPolicy.forever());
            try (Subscription subscription = broker.subscribe(oneKey, options, message -> {
                refused.handle(message);
                throw new IOException("Not yet.");
            })) {
                assertThat(refused.first().payload()).isEqualTo("0");
            }
        }

        broker.subscribe(oneKey, group, seen);
        assertThat(seen.await(100)).isEqualTo(numbers(0, 100));
    }

    /** One stuck message makes every other acknowledgement a single one, which a closing channel is apt to drop. */
    @Test
    void scatteredAcknowledgementsSurviveTheClose() throws Exception {
        MessageBroker broker = rabbit.connect();
        Topic<String> keyed = topic.keyedBy(text -> text).partitions(1);
        broker.admin().declare(keyed, "billing");
        broker.publish(keyed, "stuck");

        for (int round = 0; round < 3; round++) {
            broker.publishAll(keyed, numbers(0, 450));
            CountDownLatch handled = new CountDownLatch(450);
            try (Subscription subscription = broker.subscribe(keyed, group.retry(RetryPolicy.forever()), message -> {
                if (message.payload().equals("stuck")) {
                    throw new IOException("Never.");
                }
                handled.countDown();
            })) {
                handled.await();
            }
            eventually(() -> assertThat(rabbit.ready(partition)).isOne());
        }
    }

    @Test
    void instanceThatIsCutOffStopsItsHandlerAndLosesItsPartitions() throws Exception {
        Relay relay = rabbit.relay();
        Owned doomed = new Owned();
        CountDownLatch running = new CountDownLatch(1);
        CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
        MessageBroker cutOff = rabbit.connect(relay.builder().observer(doomed));
        cutOff.subscribe(oneKey, group, message -> {
            running.countDown();
            try {
                new CountDownLatch(1).await();
            } finally {
                interrupted.complete(true);
            }
        });
        MessageBroker survivor = rabbit.connect();
        survivor.publishAll(oneKey, numbers(0, 700));
        running.await();
        relay.set(Relay.State.SILENT);
        survivor.subscribe(oneKey, group, seen);

        assertThat(seen.await(700)).isEqualTo(numbers(0, 700));
        assertThat(interrupted).succeedsWithin(Fixture.PATIENCE);
        assertThat(cutOff.health().isUp()).isFalse();
    }

    @Test
    void handoversPutNoErrorInTheServersLog() {
        List<Owned> shares = Stream.generate(Owned::new).limit(3).toList();
        List<MessageBroker> brokers = shares.stream()
                .map(owned -> rabbit.connect(
                        MessageBroker.builder().url(rabbit.server().url()).observer(owned)))
                .toList();
        brokers.forEach(broker -> broker.subscribe(topic.keyed(), group, seen));
        Owned.awaitShares(shares, 3, 3, 2);
        brokers.get(2).close();
        Owned.awaitShares(shares.subList(0, 2), 4, 4);

        assertThat(rabbit.server().log())
                .doesNotContain("waybill.claim." + rabbit.name, "waybill.members." + rabbit.name);
    }

    @Test
    void broadcastsAndInboxesLeaveNothingAfterACloseOrAKill() throws Exception {
        Endpoint<String, String> echo = Endpoint.of("echo" + rabbit.name.hashCode(), String.class, String.class);
        rabbit.connect().respond(echo, Message::payload);
        Relay relay = rabbit.relay();
        MessageBroker doomed = rabbit.connect(relay.builder().name(rabbit.name));
        doomed.subscribe(topic, SubscribeOptions.broadcast(), seen).close();
        doomed.subscribe(topic, SubscribeOptions.broadcast(), seen);
        doomed.request(echo, "x");
        eventually(() -> assertThat(rabbit.list("list_queues", "name")).hasSize(2));

        relay.set(Relay.State.REFUSING);

        eventually(() -> assertThat(rabbit.list("list_queues", "name")).isEmpty());
        assertThat(rabbit.list("list_exchanges", "name")).containsExactlyInAnyOrder("T", "waybill.layout.T:unkeyed");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void deletedQueueIsCreatedAgain(boolean keyed) throws Exception {
        MessageBroker broker = rabbit.connect();
        Topic<String> used = keyed ? oneKey : topic;
        broker.subscribe(used, group, seen);
        broker.publish(used, "before");
        seen.await(1);

        rabbit.plain().queueDelete(keyed ? partition : queue);

        eventually(() -> broker.publish(used, "after"));
        eventually(() -> assertThat(seen.payloads()).contains("after"));
    }

    @Test
    void deletedExchangeIsCreatedAgainAndEverySubscriberBindsToIt() throws Exception {
        MessageBroker publisher = rabbit.connect();
        Seen copy = new Seen();
        rabbit.connect().subscribe(topic, group, seen);
        rabbit.connect().subscribe(topic, SubscribeOptions.broadcast(), copy);
        publisher.publish(topic, "before");

        rabbit.plain().exchangeDelete(rabbit.name);

        assertThatThrownBy(() -> publisher.publish(topic, "lost"))
                .isInstanceOfSatisfying(
                        PublishException.class,
                        e -> assertThat(e.isOutcomeUnknown()).isFalse());
        eventually(() -> {
            publisher.publish(topic, "after");
            assertThat(seen.payloads()).contains("after");
            assertThat(copy.payloads()).contains("after");
        });
    }

    @Test
    void slowInstanceLeavesUnkeyedWorkToOthersAndAPausedOneTakesNone() throws Exception {
        MessageBroker broker = rabbit.connect();
        CountDownLatch gate = new CountDownLatch(1);
        Seen slow = new Seen();
        broker.subscribe(topic, group.concurrency(2), message -> {
            slow.handle(message);
            gate.await();
        });
        broker.subscribe(topic, group, message -> {}).pause();
        broker.publishAll(topic, numbers(0, 100));
        slow.await(2);

        rabbit.connect().subscribe(topic, group, seen);

        eventually(() -> assertThat(seen.payloads()).hasSizeGreaterThanOrEqualTo(96));
        gate.countDown();
        eventually(() -> assertThat(Stream.concat(slow.payloads().stream(), seen.payloads().stream()))
                .containsExactlyInAnyOrderElementsOf(numbers(0, 100)));
    }

    @Test
    void unkeyedMessagesThatWaitForARetryHoldUpNoOthers() {
        MessageBroker broker = rabbit.connect();
        RetryPolicy muchLater = RetryPolicy.forever()
                .backoff(Duration.ofHours(1), Duration.ofHours(1))
                .withoutJitter();
        broker.subscribe(topic, group.concurrency(4).retry(muchLater), message -> {
            if (!message.payload().equals("good")) {
                throw new IOException("Always.");
            }
            seen.handle(message);
        });

        broker.publishAll(topic, numbers(0, 300));
        broker.publish(topic, "good");

        assertThat(seen.await(1)).containsExactly("good");
    }

    @Test
    void backlogBeyondTheByteWindowArrivesWholeAndEmptiesTheQueue() throws Exception {
        MessageBroker broker = rabbit.connect();
        broker.admin().declare(oneKey, "billing");
        List<String> bodies = numbers(0, 300).stream()
                .map(number -> number + "x".repeat(20_000))
                .toList();
        broker.publishAll(oneKey, bodies);

        try (Subscription subscription = broker.subscribe(oneKey, group.window(4_000, 100_000), seen)) {
            assertThat(seen.await(300).equals(bodies)).isTrue();
        }

        eventually(() ->
                assertThat(rabbit.list("list_queues", "name", "messages")).contains("waybill.group.T:billing:0 0"));
    }

    @Test
    void peeksOfAnySizeKeepTheOrderOfMoreLettersThanAreFetched() throws Exception {
        MessageBroker broker = rabbit.connect();
        broker.admin().declare(topic, "billing");
        Channel plain = rabbit.plain();
        plain.confirmSelect();
        for (String number : numbers(0, 1_200)) {
            plain.basicPublish("", "waybill.dead." + rabbit.name + ".billing", null, number.getBytes(UTF_8));
        }
        plain.waitForConfirmsOrDie();
        DeadLetters letters = broker.deadLetters(topic, "billing");

        for (int max : List.of(700, 3, 1_000, 40)) {
            assertThat(letters.peek(max))
                    .map(letter -> new String(letter.body(), UTF_8))
                    .isEqualTo(numbers(0, max));
            assertThat(letters.count()).hasValue(1_200);
        }
        assertThatThrownBy(() -> letters.peek(1_001))
                .isInstanceOf(MessagingNotSupportedException.class)
                .hasMessageContaining("1000");
        assertThat(letters.discard(letter -> true)).isEqualTo(1_200);
    }
}

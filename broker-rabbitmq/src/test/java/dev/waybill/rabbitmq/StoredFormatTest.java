package dev.waybill.rabbitmq;

import static dev.waybill.rabbitmq.Fixture.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import dev.waybill.ConfigurationException;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingNotSupportedException;
import dev.waybill.PermanentFailureException;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import dev.waybill.StartAt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import dev.waybill.spi.NativeNames;
import java.time.Instant;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What docs/rabbitmq.md says is on the broker, and what plain clients can do with it. */
class StoredFormatTest {
    private final Fixture rabbit = new Fixture();
    private final Topic<String> topic = Topic.text(rabbit.name);
    private final Seen seen = new Seen();

    @AfterEach
    void close() throws Exception {
        rabbit.close();
    }

    @Test
    void keyedTopicWithAGroup() {
        Owned owned = new Owned();
        rabbit.connect(MessageBroker.builder().url(rabbit.server().url()).observer(owned))
                .subscribe(topic.keyed().partitions(2), "billing", seen);
        Owned.awaitShares(List.of(owned), 2);

        assertThat(rabbit.list("list_exchanges", "name", "type", "durable", "auto_delete"))
                .containsExactlyInAnyOrder(
                        "T topic true false",
                        "waybill.layout.T:keyed fanout true false",
                        "waybill.layout.T:2 fanout true false",
                        "waybill.groups.T fanout true true");
        assertThat(rabbit.list("list_bindings", "source_name", "destination_name", "routing_key"))
                .contains("T waybill.group.T:billing:0 0", "T waybill.group.T:billing:1 1");
        List<String> queues = rabbit.list("list_queues", "name", "type", "arguments").stream()
                .filter(row -> !row.startsWith("waybill.creating."))
                .toList();
        assertThat(queues)
                .map(row -> row.substring(0, row.indexOf(" [")))
                .containsExactlyInAnyOrder(
                        "waybill.group.T:billing:0 quorum",
                        "waybill.group.T:billing:1 quorum",
                        "waybill.dead.T.billing quorum",
                        "waybill.redeliver.T.billing quorum",
                        "waybill.members.T:billing classic",
                        "waybill.claim.T:billing:0 classic",
                        "waybill.claim.T:billing:1 classic");
        assertThat(queues).filteredOn(row -> row.contains(" quorum ")).allSatisfy(row -> {
            assertThat(row)
                    .contains("x-delivery-limit\",2147483647", "x-consumer-timeout\",1814400000", "reject-publish");
            assertThat(row.contains("x-single-active-consumer\",true")).isEqualTo(!row.contains("redeliver"));
        });
    }

    @Test
    void namesStayApartAndWithinTheLimit() {
        assertThat(Names.group("a.b", "c")).isEqualTo("waybill.group.a.b:c");
        assertThat(Names.layout("a", "unkeyed")).isEqualTo("waybill.layout.a:unkeyed");
        assertThat(Names.group("a:b", "c"))
                .isEqualTo("waybill.group.a:b:c-" + NativeNames.hash("a:b\nc".getBytes(UTF_8)));

        Random random = new Random(3);
        List<String> pieces = List.of("a", "1", ".", ":", "-", "語", "x".repeat(120));
        Supplier<String> name = () -> random.ints(1 + random.nextInt(3), 0, pieces.size())
                .mapToObj(pieces::get)
                .collect(Collectors.joining());
        Map<String, List<Object>> owners = new HashMap<>();
        for (int i = 0; i < 20_000; i++) {
            String first = name.get();
            String second = name.get();
            int partition = random.nextInt(3) - 1;
            String queue = partition < 0 ? Names.group(first, second) : Names.partition(first, second, partition);
            List<Object> owner = List.of(first, second, partition);
            assertThat(owners.computeIfAbsent(queue, same -> owner)).isEqualTo(owner);
            assertThat(queue.getBytes(UTF_8).length).isLessThanOrEqualTo(255);
        }
    }

    @Test
    void plainClientConsumesACloudEvent() throws Exception {
        MessageBroker broker = rabbit.connect("name=shop");
        broker.admin().declare(topic);
        Channel plain = rabbit.plain();
        plain.exchangeDeclare(rabbit.name, "topic", true);
        String queue = plain.queueDeclare().getQueue();
        plain.queueBind(queue, rabbit.name, "#");

        Receipt receipt =
                broker.publish(topic, "hello", PublishOptions.defaults().header("x-tenant", "Ünï"));

        GetResponse got = plain.basicGet(queue, true);
        assertThat(got.getBody()).asString(UTF_8).isEqualTo("hello");
        assertThat(got.getEnvelope().getRoutingKey()).isEmpty();
        assertThat(got.getProps().getDeliveryMode()).isEqualTo(2);
        assertThat(got.getProps().getContentType()).startsWith("text/plain");
        assertThat(got.getProps().getHeaders().entrySet())
                .map(String::valueOf)
                .containsExactlyInAnyOrder(
                        "ce-specversion=1.0",
                        "ce-id=" + receipt.id(),
                        "ce-source=shop",
                        "ce-type=" + rabbit.name,
                        "x-tenant=Ünï");
    }

    @Test
    void plainClientPublishesWithAnyRoutingKeyAndItsOwnProperties() throws Exception {
        rabbit.connect().subscribe(topic, "billing", seen);
        Instant time = Instant.parse("2020-02-02T10:00:00Z");
        BasicProperties properties = new BasicProperties.Builder()
                .messageId("m-1")
                .correlationId("flow-1")
                .timestamp(Date.from(time))
                .headers(Map.of("count", 7, "urgent", true, "at", Date.from(time), "x-delivery-count", 99))
                .build();

        rabbit.plain().basicPublish(rabbit.name, "any.key", properties, "plain".getBytes(UTF_8));

        Message<String> message = seen.first();
        assertThat(message.payload()).isEqualTo("plain");
        assertThat(message.id()).isEqualTo("m-1");
        assertThat(message.correlationId()).contains("flow-1");
        assertThat(message.time()).isEqualTo(time);
        assertThat(message.headers()).isEqualTo(Map.of("count", "7", "urgent", "true", "at", time.toString()));
    }

    @Test
    void headersThatTheServerActsOnSurvive() {
        MessageBroker broker = rabbit.connect();
        broker.subscribe(topic, "billing", seen);
        Map<String, String> headers = Map.of("x-delivery-count", "mine", "x-death", "mine too");

        broker.publish(topic, "x", PublishOptions.defaults().headers(headers));

        assertThat(seen.first().headers()).isEqualTo(headers);
    }

    @ParameterizedTest
    @ValueSource(strings = {"topic", "fanout", "direct", "headers"})
    void exchangeOfSomeoneElsesIsAdoptedKeyedOrNot(String type) throws Exception {
        rabbit.plain().exchangeDeclare(rabbit.name, type, true);
        MessageBroker broker = rabbit.connect();
        Topic<String> keyed = topic.keyedBy(text -> "k");
        Seen ordered = new Seen();
        broker.subscribe(topic, "any-order", seen);
        broker.subscribe(keyed, "in-order", ordered);

        broker.publishAll(keyed, Fixture.numbers(0, 50));

        assertThat(ordered.await(50)).isEqualTo(Fixture.numbers(0, 50));
        assertThat(seen.await(50)).hasSize(50);
        assertThatThrownBy(() -> broker.subscribe(keyed, "any-order", seen))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("keyed", "any-order");
    }

    @Test
    void bindingsAttachToAnExchangeWithARoutingKeyAndToAQueue() throws Exception {
        Channel plain = rabbit.plain();
        String queue = "old queue " + rabbit.name;
        plain.exchangeDeclare(rabbit.name, "direct", true);
        plain.queueDeclare(queue, true, false, false, Map.of());
        plain.queueBind(queue, rabbit.name, "order.placed");
        MessageBroker broker = rabbit.connect(MessageBroker.builder()
                .url(rabbit.server().url())
                .option("bind.topic.orders", "/exchanges/" + rabbit.name + "/order.placed")
                .option("bind.group.billing", queue)
                .option("bind.group.lost", "no-such-" + rabbit.name));
        Topic<String> orders = Topic.text("orders");
        Seen audit = new Seen();
        broker.subscribe(orders, "audit", audit);
        broker.subscribe(orders, "billing", message -> {
            seen.handle(message);
            if (seen.payloads().size() == 1) {
                throw new PermanentFailureException("Not yet.");
            }
        });

        plain.basicPublish(rabbit.name, "order.cancelled", null, "other".getBytes(UTF_8));
        plain.basicPublish(rabbit.name, "order.placed", null, "theirs".getBytes(UTF_8));
        eventually(
                () -> assertThat(broker.deadLetters(orders, "billing").replay()).isOne());
        broker.publish(orders, "ours");

        assertThat(seen.await(3)).containsExactlyInAnyOrder("theirs", "theirs", "ours");
        assertThat(audit.await(2)).containsExactlyInAnyOrder("theirs", "ours");
        assertThatThrownBy(() -> broker.subscribe(orders, "lost", seen))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("no-such-" + rabbit.name);
    }

    @Test
    void creationThatWasCutShortIsFinishedWithItsLayout() throws Exception {
        Channel plain = rabbit.plain();
        plain.exchangeDeclare("waybill.layout." + rabbit.name + ":keyed", "fanout", true);
        plain.exchangeDeclare("waybill.layout." + rabbit.name + ":3", "fanout", true);

        rabbit.connect().admin().declare(topic.keyed().partitions(5), "billing");

        assertThat(rabbit.list("list_queues", "name"))
                .filteredOn(name -> name.startsWith("waybill.group."))
                .hasSize(3);
    }

    @Test
    void creatorsThatRaceWithDifferentLayoutsLeaveOne() {
        List<MessageBroker> brokers = Stream.generate(rabbit::connect).limit(4).toList();
        IntStream.range(0, 4)
                .mapToObj(i -> CompletableFuture.runAsync(
                        () -> brokers.get(i).admin().declare(topic.keyed().partitions(i + 1)),
                        task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);

        assertThat(rabbit.list("list_exchanges", "name"))
                .filteredOn(name -> name.matches("waybill.layout.T:[0-9]"))
                .hasSize(1);
    }

    @Test
    void instancesThatSubscribeWhileTheQueuesAreCreatedKeepTheirConnections() {
        List<MessageBroker> brokers =
                List.of(rabbit.connect(), rabbit.connect(), rabbit.connect("provision=false&topicWait=60s"));
        for (int round = 0; round < 4; round++) {
            Topic<String> fresh = Topic.text(rabbit.name + "-" + round);
            List<CompletableFuture<Subscription>> joining = brokers.stream()
                    .map(broker -> CompletableFuture.supplyAsync(
                            () -> broker.subscribe(fresh, "billing", seen), task -> new Thread(task).start()))
                    .toList();

            assertThat(joining)
                    .allSatisfy(subscription -> assertThat(subscription).succeedsWithin(Fixture.PATIENCE));
        }
    }

    @Test
    void withoutProvisioningAMissingGroupIsNamed() {
        rabbit.connect().admin().declare(topic);

        assertThatThrownBy(() -> rabbit.connect("provision=false").subscribe(topic, "billing", seen))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("waybill.group." + rabbit.name + ":billing");
        assertThat(rabbit.list("list_queues", "name")).isEmpty();
    }

    @Test
    void whatRabbitCannotHoldIsRefusedByName() {
        MessageBroker broker = rabbit.connect("bind.topic.long=" + "x".repeat(256));

        assertThatThrownBy(() -> broker.admin().declare(Topic.text("amq." + rabbit.name)))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("amq.");
        assertThatThrownBy(() -> broker.admin().declare(topic.keyed().partitions(257)))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("256");
        assertThatThrownBy(() -> broker.admin().declare(Topic.text("long")))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("255");
        assertThatThrownBy(() ->
                        broker.subscribe(topic, SubscribeOptions.broadcast().startAt(StartAt.earliest()), seen))
                .isInstanceOf(MessagingNotSupportedException.class);
    }
}

package dev.waybill.rabbitmq;

import static dev.waybill.rabbitmq.Fixture.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.waybill.EncodedMessage;
import dev.waybill.Header;
import dev.waybill.MessageBroker;
import dev.waybill.NoSubscribersException;
import dev.waybill.PublishException;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SendingTest {
    private final Fixture rabbit = new Fixture();
    private final Topic<String> topic = Topic.text(rabbit.name);
    private final Seen seen = new Seen();

    @AfterEach
    void close() throws Exception {
        rabbit.close();
    }

    @Test
    void broadcastIsNoGroupButHearsATopicThatAllowsNone() throws Exception {
        MessageBroker broker = rabbit.connect();
        broker.subscribe(topic, SubscribeOptions.broadcast(), seen);

        assertThatThrownBy(() -> broker.publish(topic, "refused")).isInstanceOf(NoSubscribersException.class);
        broker.publish(topic.allowingNoSubscribers(), "allowed");
        seen.await(1);
        rabbit.connect().admin().declare(topic, "billing");
        broker.publish(topic, "kept");
        assertThat(seen.await(2)).containsExactly("allowed", "kept");

        rabbit.plain().queueDelete(Names.group(rabbit.name, "billing"));
        eventually(
                () -> assertThatThrownBy(() -> broker.publish(topic, "x")).isInstanceOf(NoSubscribersException.class));
    }

    @Test
    void returnsAreMatchedToTheirOwnMessagesInAPipeline() throws Exception {
        MessageBroker broker = rabbit.connect();
        Topic<String> keyed = topic.keyed().partitions(2);
        broker.admin().declare(keyed, "billing");
        rabbit.plain().queueUnbind(Names.partition(rabbit.name, "billing", 1), rabbit.name, "1");

        List<CompletableFuture<Receipt>> sends = IntStream.range(0, 400)
                .mapToObj(i -> broker.publishAsync(
                        keyed, "twin", PublishOptions.defaults().key("k" + i).id("id" + i)))
                .toList();

        List<String> confirmed = sends.stream()
                .flatMap(send -> send.handle((receipt, failure) -> Stream.ofNullable(receipt))
                        .join())
                .map(Receipt::id)
                .toList();
        Channel plain = rabbit.plain();
        List<String> stored = new CopyOnWriteArrayList<>();
        int count = rabbit.ready(Names.partition(rabbit.name, "billing", 0));
        plain.basicConsume(
                Names.partition(rabbit.name, "billing", 0),
                true,
                (tag, got) ->
                        stored.add(got.getProperties().getHeaders().get("ce-id").toString()),
                tag -> {});
        assertThat(confirmed).hasSizeBetween(100, 300);
        eventually(() -> assertThat(stored).hasSizeGreaterThanOrEqualTo(count).isEqualTo(confirmed));
    }

    @Test
    void fullQueueFailsThePublishWithAnUnknownOutcome() throws Exception {
        MessageBroker broker = rabbit.connect();
        broker.admin().declare(topic);
        Channel plain = rabbit.plain();
        plain.queueDeclare(rabbit.name, false, true, false, Map.of("x-max-length", 1, "x-overflow", "reject-publish"));
        plain.queueBind(rabbit.name, rabbit.name, "#");
        broker.publish(topic, "fits");

        assertThatThrownBy(() -> broker.publish(topic, "too many"))
                .isInstanceOfSatisfying(
                        PublishException.class,
                        e -> assertThat(e.isOutcomeUnknown()).isTrue())
                .hasMessageContaining("full");
        plain.queuePurge(rabbit.name);
        broker.publish(topic, "fits again");
    }

    @Test
    void headersThatOutgrowAFrameAreRefusedAndHarmNoOther() {
        MessageBroker broker = rabbit.connect();
        broker.subscribe(topic, "billing", seen);
        EncodedMessage huge = new EncodedMessage(
                topic,
                "huge",
                null,
                new byte[1],
                List.of(new Header("blob", new byte[] {-1}), Header.of("text", "x".repeat(110 << 10))));

        assertThatThrownBy(() -> broker.forward(huge))
                .isInstanceOfSatisfying(
                        PublishException.class,
                        e -> assertThat(e.isOutcomeUnknown()).isFalse())
                .hasMessageContaining("headers");
        broker.publish(topic, "next");
        assertThat(seen.await(1)).containsExactly("next");
    }

    @Test
    void publishRidesOutAShortOutageAndIsKnownUnsentAfterALongOne() throws Exception {
        Relay relay = rabbit.relay();
        MessageBroker broker = rabbit.connect(relay.builder());
        MessageBroker impatient = rabbit.connect(relay.builder().sendTimeout(Duration.ofSeconds(4)));
        rabbit.connect().subscribe(topic, "billing", seen);
        broker.publish(topic, "before");
        impatient.admin().declare(topic);
        Connection sending = broker.unwrap(Connection.class).orElseThrow();

        relay.set(Relay.State.REFUSING);
        eventually(() -> assertThat(sending.isOpen() || broker.health().isUp()).isFalse());
        int before = relay.accepted();
        CompletableFuture<Receipt> patient = broker.publishAsync(topic, "during");
        assertThatThrownBy(() -> impatient.publish(topic, "never"))
                .isInstanceOfSatisfying(
                        PublishException.class,
                        e -> assertThat(e.isOutcomeUnknown()).isFalse())
                .hasMessageContaining(relay.host());
        assertThat(relay.accepted() - before).as("tries to connect").isLessThan(200);
        relay.set(Relay.State.PASSING);

        assertThat(patient).succeedsWithin(Fixture.PATIENCE);
        assertThat(seen.await(2)).containsExactly("before", "during");
    }
}

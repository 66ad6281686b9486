package dev.waybill.servicebus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.azure.core.amqp.models.AmqpMessageBody;
import com.azure.messaging.servicebus.ServiceBusMessage;
import com.azure.messaging.servicebus.ServiceBusReceivedMessage;
import com.azure.messaging.servicebus.ServiceBusSenderClient;
import com.azure.messaging.servicebus.administration.ServiceBusAdministrationClient;
import dev.waybill.ConfigurationException;
import dev.waybill.DeadLetters;
import dev.waybill.Endpoint;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.NoSubscribersException;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import dev.waybill.RequestOptions;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import java.io.IOException;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StoredFormatTest extends ServiceBusCase {
    @Test
    void entitiesAreCreatedAsDocumented() {
        MessageBroker broker = connect();
        broker.admin().declare(KEYED.partitions(3), "billing");

        assertThat(server.entities())
                .containsExactlyInAnyOrder(
                        "orders",
                        BILLING,
                        "waybill.dead.orders.billing",
                        "waybill.dead.orders.billing/subscriptions/waybill.dead.orders.billing",
                        "waybill.redeliver.orders.billing",
                        "waybill.redeliver.orders.billing/subscriptions/billing",
                        "waybill.strikes");
        assertThat(entity("orders").description())
                .containsEntry("UserMetadata", "waybill keyed partitions=3")
                .containsEntry("SupportOrdering", "true");
        assertThat(entity("waybill.dead.orders.billing").description())
                .containsEntry("UserMetadata", "waybill unkeyed");
        assertThat(entity("waybill.dead.orders.billing/subscriptions/waybill.dead.orders.billing")
                        .description())
                .containsEntry("LockDuration", "PT45S");
        assertThat(entity(BILLING).description())
                .containsEntry("UserMetadata", "waybill group name=billing")
                .containsEntry("RequiresSession", "true")
                .containsEntry("LockDuration", "PT15S")
                .containsEntry("MaxDeliveryCount", "2147483647")
                .containsEntry("DeadLetteringOnMessageExpiration", "true");
    }

    @Test
    void plainClientReadsAKeyedMessage() {
        MessageBroker broker = connect();
        Topic<String> topic = PLAIN.keyed().partitions(1);
        broker.admin().declare(topic, "billing");
        String key = "k".repeat(500);
        Receipt receipt = broker.publish(
                topic, "hello", PublishOptions.defaults().key(key).header("tenant", "a b"));

        var sessions = closing(sdk().sessionReceiver()
                .topicName("orders")
                .subscriptionName("billing")
                .buildClient());
        ServiceBusReceivedMessage message =
                closing(sessions.acceptSession("waybill-0")).peekMessage();

        assertThat(message.getBody()).hasToString("hello");
        assertThat(message.getContentType()).startsWith("text/plain");
        assertThat(message.getMessageId()).isNotEqualTo(receipt.id());
        assertThat(message.getApplicationProperties())
                .isEqualTo(Map.of(
                        "cloudEvents_specversion", "1.0",
                        "cloudEvents_id", receipt.id(),
                        "cloudEvents_source", "waybill",
                        "cloudEvents_type", "orders",
                        "cloudEvents_partitionkey", key,
                        "tenant", "a b"));
    }

    @Test
    void plainClientsMessagesAreRead() {
        List<Message<String>> received = listen(connect(), PLAIN);
        ServiceBusMessage event = new ServiceBusMessage("event");
        event.getApplicationProperties()
                .putAll(Map.of(
                        "cloudEvents:specversion",
                        "1.0",
                        "cloudEvents:id",
                        "e-1",
                        "cloudEvents:time",
                        Date.from(Instant.parse("2020-02-02T09:00:00Z")),
                        "count",
                        7));
        ServiceBusSenderClient sender = sdkSender();
        sender.sendMessage(event);
        await("the event", () -> received.size() == 1);
        sender.sendMessage(new ServiceBusMessage(AmqpMessageBody.fromValue("value")));
        await("the value", () -> received.size() == 2);

        assertThat(payloads(received)).containsExactly("event", "value");
        assertThat(received.get(0).id()).isEqualTo("e-1");
        assertThat(received.get(0).time()).isEqualTo("2020-02-02T09:00:00Z");
        assertThat(received.get(0).headers()).isEqualTo(Map.of("count", "7"));
    }

    @Test
    void wideHeadersSurviveTheSdksGuessAtTheirSize() {
        MessageBroker broker = connect();
        List<Message<String>> received = listen(broker, PLAIN);
        Map<String, String> headers = Map.of("wide", "語".repeat(9_000), "Content-Language", "ja");
        PublishOptions options =
                PublishOptions.defaults().header("wide", headers.get("wide")).header("Content-Language", "ja");

        broker.publishAll(PLAIN, List.of("a", "b", "c"), text -> options);

        await("all", () -> received.size() == 3);
        assertThat(received).allSatisfy(message -> assertThat(message.headers()).isEqualTo(headers));
    }

    @Test
    void manyHeadersArePackedInPieces() {
        MessageBroker broker = connect();
        List<Message<String>> received = new CopyOnWriteArrayList<>();
        broker.subscribe(PLAIN, SubscribeOptions.group("billing").retry(RetryPolicy.attempts(1)), message -> {
            received.add(message);
            throw new IOException("No.");
        });
        ServiceBusMessage heavy = new ServiceBusMessage("heavy");
        IntStream.range(0, 100).forEach(i -> heavy.getApplicationProperties().put("h" + i, "v".repeat(400)));
        sdkSender().sendMessage(heavy);

        DeadLetters letters = broker.deadLetters(PLAIN, "billing");
        await("the letter", () -> letters.count().orElseThrow() == 1);
        assertThat(letters.peek(1).get(0).headers())
                .hasSize(100)
                .isEqualTo(received.get(0).headers());
    }

    @Test
    void broadcastsAndInboxesExpireAndAreDeletedOnClose() {
        MessageBroker broker = connect();
        Endpoint<String, String> echo = Endpoint.of("echo", String.class, String.class);
        broker.admin().declare(PLAIN);
        connect().respond(echo, Message::payload);
        List<String> lasting = server.entities();
        broker.subscribe(PLAIN, SubscribeOptions.broadcast(), message -> {});
        assertThat(broker.request(echo, "hi", RequestOptions.defaults().timeout(PATIENCE)))
                .isEqualTo("hi");

        assertThat(server.entities().stream().filter(path -> !lasting.contains(path)))
                .hasSize(2)
                .allSatisfy(path -> assertThat(entity(path).description()).containsEntry("AutoDeleteOnIdle", "PT5M"));
        assertThatThrownBy(() -> broker.publish(PLAIN, "x")).isInstanceOf(NoSubscribersException.class);
        broker.close();
        await("they are gone", () -> server.entities().equals(lasting));
    }

    @Test
    void bindingsAttachToEntitiesThatSomeoneElseMade() {
        ServiceBusAdministrationClient admin = admin(connect());
        admin.createTopic("Shop/Orders");
        admin.createSubscription("Shop/Orders", "Billing");
        MessageBroker broker = connect(
                server.url(),
                builder -> builder.option("bind.topic.orders", "Shop/Orders").option("bind.group.billing", "Billing"));

        broker.publish(PLAIN, "x");

        assertThat(entity("Shop/Orders/subscriptions/Billing").active()).isOne();
        assertThatThrownBy(() -> listen(broker, KEYED))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("sessions");
        List<Message<String>> received = listen(broker, PLAIN);
        await("the message", () -> received.size() == 1);
    }
}

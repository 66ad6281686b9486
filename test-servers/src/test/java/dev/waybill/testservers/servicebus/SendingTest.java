package dev.waybill.testservers.servicebus;

import static org.assertj.core.api.Assertions.assertThat;

import com.azure.core.amqp.exception.AmqpErrorCondition;
import com.azure.core.amqp.models.AmqpMessageId;
import com.azure.messaging.servicebus.ServiceBusMessage;
import com.azure.messaging.servicebus.ServiceBusSenderClient;
import com.azure.messaging.servicebus.administration.models.CreateQueueOptions;
import com.azure.messaging.servicebus.administration.models.EntityStatus;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

class SendingTest extends StandInCase {
    private ServiceBusSenderClient sender;

    @BeforeEach
    void createQueue() {
        admin.createQueue("q");
        sender = sender("q");
    }

    private static ServiceBusMessage with(Map<String, ?> properties) {
        var message = new ServiceBusMessage("x");
        message.getApplicationProperties().putAll(properties);
        return message;
    }

    @Test
    void sizesAreLimited() {
        String large = "v".repeat(30_000);
        sender.sendMessage(new ServiceBusMessage(new byte[250 * 1024]));
        sender.sendMessage(with(Map.of("a", large, "b", large)));

        assertTooLarge("256", new ServiceBusMessage(new byte[256 * 1024]));
        assertTooLarge("property 'a'", with(Map.of("a", "é".repeat(16 * 1024))));
        assertTooLarge("header", with(Map.of("a", large, "b", large, "c", large)));
        assertThat(view("q").active()).isEqualTo(2);
    }

    private void assertTooLarge(String words, ServiceBusMessage message) {
        assertRefused(AmqpErrorCondition.LINK_PAYLOAD_SIZE_EXCEEDED, words, () -> sender.sendMessage(message));
    }

    @Test
    void idsAreLimited() {
        sender.sendMessage(
                new ServiceBusMessage("x").setMessageId("i".repeat(128)).setSessionId("s".repeat(128)));
        // The raw message gets past the SDK's own checks.
        var longId = new ServiceBusMessage("x");
        longId.getRawAmqpMessage().getProperties().setMessageId(new AmqpMessageId("i".repeat(129)));
        var longSession = new ServiceBusMessage("x");
        longSession.getRawAmqpMessage().getProperties().setGroupId("s".repeat(129));

        assertRefused(AmqpErrorCondition.ARGUMENT_OUT_OF_RANGE_ERROR, "message id", () -> sender.sendMessage(longId));
        assertRefused(
                AmqpErrorCondition.ARGUMENT_OUT_OF_RANGE_ERROR, "session id", () -> sender.sendMessage(longSession));
    }

    @Test
    void aBatchIsTakenWholeOrNotAtAll() {
        var bad = with(Map.of("a", "v".repeat(33_000)));
        assertRefused(
                AmqpErrorCondition.LINK_PAYLOAD_SIZE_EXCEEDED,
                "property",
                () -> sender.sendMessages(List.of(new ServiceBusMessage("good"), bad)));

        send("q", "1", "2", "3");

        assertThat(peek("q")).containsExactly("1", "2", "3");
        assertThat(server.count(Operation.SEND)).isEqualTo(2);
    }

    @Test
    void creditIsKeptUp() {
        var async = closing(connect().sender().queueName("q").buildAsyncClient());
        Flux.range(0, 1200)
                .flatMap(i -> async.sendMessage(new ServiceBusMessage("x")), 32)
                .blockLast();

        assertThat(view("q").active()).isEqualTo(1200);
    }

    @Test
    void scheduledMessagesJoinTheEndWhenDueUnlessCancelled() {
        sender.sendMessage(new ServiceBusMessage("annotated").setScheduledEnqueueTime(inAnHour()));
        sender.scheduleMessage(new ServiceBusMessage("scheduled"), inAnHour().plusMinutes(1));
        sender.cancelScheduledMessage(sender.scheduleMessage(new ServiceBusMessage("cancelled"), inAnHour()));
        send("q", "now");
        server.advance(Duration.ofMinutes(58));
        assertThat(view("q").scheduled()).isEqualTo(2);

        server.advance(Duration.ofMinutes(4));
        assertThat(bodies(take(receiver("q"), 3))).containsExactly("now", "annotated", "scheduled");
        assertThat(view("q").active()).isEqualTo(3);
    }

    @Test
    void aDuplicateSucceedsAndIsDroppedWithinTheWindow() {
        admin.createQueue(
                "once",
                new CreateQueueOptions()
                        .setDuplicateDetectionRequired(true)
                        .setDuplicateDetectionHistoryTimeWindow(Duration.ofMinutes(10)));
        var once = sender("once");
        once.sendMessage(new ServiceBusMessage("first").setMessageId("id"));
        once.sendMessage(new ServiceBusMessage("duplicate").setMessageId("id"));
        server.advance(Duration.ofMinutes(10));
        once.sendMessage(new ServiceBusMessage("later").setMessageId("id"));

        assertThat(peek("once")).containsExactly("first", "later");
    }

    @Test
    void aDisabledEntityRefusesBothWays() {
        admin.updateQueue(admin.getQueue("q").setStatus(EntityStatus.DISABLED));

        assertRefused(AmqpErrorCondition.ENTITY_DISABLED_ERROR, "disabled", () -> send("q", "x"));
        assertRefused(AmqpErrorCondition.ENTITY_DISABLED_ERROR, "disabled", () -> take(receiver("q")));
    }

    @Test
    void transactionsAreRefusedAsNotModelled() {
        assertNotAllowed("transactions", sender::createTransaction);
    }
}

package dev.waybill.testservers.servicebus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.azure.core.amqp.exception.AmqpErrorCondition;
import com.azure.messaging.servicebus.ServiceBusMessage;
import com.azure.messaging.servicebus.ServiceBusReceivedMessage;
import com.azure.messaging.servicebus.administration.models.CreateQueueOptions;
import com.azure.messaging.servicebus.models.AbandonOptions;
import com.azure.messaging.servicebus.models.DeadLetterOptions;
import com.azure.messaging.servicebus.models.ServiceBusReceiveMode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PeekLockTest extends StandInCase {
    @BeforeEach
    void createQueue() {
        admin.createQueue("q", new CreateQueueOptions().setMaxDeliveryCount(2));
    }

    @Test
    void aMessageArrivesWholeAndGoesWhenCompleted() {
        var sent = new ServiceBusMessage("é".repeat(100_000))
                .setMessageId("id")
                .setSubject("subject")
                .setContentType("text/plain");
        sent.getApplicationProperties().putAll(Map.of("text", "ü", "number", 7L));
        sender("q").sendMessage(sent);
        var receiver = receiver("Q");
        var message = take(receiver);

        assertThat(message.getBody().toBytes()).isEqualTo(sent.getBody().toBytes());
        assertThat(message.getApplicationProperties()).isEqualTo(sent.getApplicationProperties());
        assertThat(List.of(message.getMessageId(), message.getSubject(), message.getContentType()))
                .containsExactly("id", "subject", "text/plain");
        assertThat(message.getSequenceNumber()).isEqualTo(1);
        assertThat(message.getDeliveryCount()).isZero();
        assertThat(Duration.between(message.getEnqueuedTime(), message.getLockedUntil()))
                .isBetween(Duration.ofSeconds(59), Duration.ofMinutes(2));
        assertThat(view("q").locked()).isEqualTo(1);
        receiver.complete(message);
        assertThat(view("q").active()).isZero();
    }

    @Test
    void abandoningCountsAndEndsInTheDeadLetterQueue() {
        send("q", "x");
        var receiver = receiver("q");
        receiver.abandon(take(receiver), new AbandonOptions().setPropertiesToModify(Map.of("tried", "once")));
        var second = take(receiver);
        assertThat(second.getDeliveryCount()).isEqualTo(1);
        assertThat(second.getApplicationProperties()).containsEntry("tried", "once");
        receiver.abandon(second);

        assertThat(view("q").active()).isZero();
        assertThat(take(deadLetters("q")).getDeadLetterReason()).isEqualTo("MaxDeliveryCountExceeded");
    }

    @Test
    void aDeadLetterKeepsItsReasonAndGoesNoFurther() {
        send("q", "x");
        var receiver = receiver("q");
        receiver.deadLetter(
                take(receiver),
                new DeadLetterOptions().setDeadLetterReason("why").setDeadLetterErrorDescription("how"));
        var dead = deadLetters("q");
        for (int i = 0; i < 3; i++) {
            dead.abandon(take(dead));
        }
        var letter = take(dead);

        assertThat(letter.getDeadLetterReason()).isEqualTo("why");
        assertThat(letter.getDeadLetterErrorDescription()).isEqualTo("how");
        // The SDK takes the refusal for success, since both are the outcome "rejected".
        dead.deadLetter(letter);
        dead.renewMessageLock(letter);
        assertThat(view("q").deadLettered()).isEqualTo(1);
    }

    @Test
    void aLockLastsWhileItIsRenewed() {
        send("q", "x");
        var receiver = receiver("q");
        var message = take(receiver);
        server.advance(Duration.ofSeconds(35));
        receiver.renewMessageLock(message);
        server.advance(Duration.ofSeconds(35));
        assertThat(view("q").locked()).isEqualTo(1);

        server.advance(Duration.ofSeconds(35));
        assertRefused(AmqpErrorCondition.MESSAGE_LOCK_LOST, "expired", () -> receiver.renewMessageLock(message));
        assertRefused(AmqpErrorCondition.MESSAGE_LOCK_LOST, "expired", () -> receiver.complete(message));
        assertThat(take(receiver).getDeliveryCount()).isEqualTo(1);
    }

    @Test
    void locksOutliveTheirLinkButNotTheirConnection() {
        var shared = connect();
        var sender = sender(shared, "q");
        sender.sendMessage(new ServiceBusMessage("x"));
        var receiver = receiver(shared, "q");
        take(receiver);
        receiver.close();
        await().until(() -> view("q").links() == 1);
        assertThat(view("q").locked()).isEqualTo(1);

        sender.close();
        assertThat(take(receiver("q")).getDeliveryCount()).isZero();
    }

    @Test
    void aMessageCanBeSettledWithoutItsLink() {
        send("q", "completed", "abandoned", "dead");
        var shared = connect();
        var linkless = receiver(shared, "q");
        var receiver = receiver(shared, "q");
        var messages = take(receiver, 3);
        receiver.close();
        linkless.complete(messages.get(0));
        linkless.abandon(messages.get(1));
        linkless.deadLetter(messages.get(2), new DeadLetterOptions().setDeadLetterReason("why"));

        assertThat(peek("q")).containsExactly("abandoned");
        assertThat(take(receiver("q")).getDeliveryCount()).isEqualTo(1);
        assertThat(take(deadLetters("q")).getDeadLetterReason()).isEqualTo("why");
    }

    @Test
    void aReceiverGetsNoMoreThanItsCredit() {
        send("q", "1", "2", "3", "4");

        assertThat(bodies(take(receiver("q"), 2))).containsExactly("1", "2");
        assertThat(bodies(take(receiver("q"), 1))).containsExactly("3");
        assertThat(view("q").locked()).isEqualTo(3);
    }

    @Test
    void receiveAndDeleteTakesNoLock() {
        send("q", "x");
        take(closing(connect()
                .receiver()
                .queueName("q")
                .receiveMode(ServiceBusReceiveMode.RECEIVE_AND_DELETE)
                .buildClient()));

        assertThat(view("q").active()).isZero();
    }

    @Test
    void peekingTakesNothingAndComesInPages() {
        send("q", IntStream.range(0, 260).mapToObj(String::valueOf).toArray(String[]::new));
        var receiver = receiver("q");
        take(receiver);

        assertThat(bodies(receiver.peekMessages(1000))).hasSize(250).startsWith("0", "1");
        assertThat(bodies(receiver.peekMessages(1000))).hasSize(10).endsWith("259");
        assertThat(bodies(receiver.peekMessages(1000))).isEmpty();
        assertThat(view("q").active()).isEqualTo(260);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theEntityCapsAMessagesLife(boolean deadLettering) {
        admin.createQueue(
                "brief",
                new CreateQueueOptions()
                        .setDefaultMessageTimeToLive(Duration.ofMinutes(1))
                        .setDeadLetteringOnMessageExpiration(deadLettering));
        sender("brief").sendMessage(new ServiceBusMessage("old").setTimeToLive(Duration.ofHours(1)));
        server.advance(Duration.ofMinutes(1));
        send("brief", "new");

        assertThat(take(receiver("brief")).getBody()).hasToString("new");
        assertThat(deadLetters("brief").peekMessages(10))
                .extracting(ServiceBusReceivedMessage::getDeadLetterReason)
                .isEqualTo(deadLettering ? List.of("TTLExpiredException") : List.of());
    }

    @Test
    void changingTheEntityDropsItsLocks() {
        send("q", "x");
        take(receiver("q"));
        admin.updateQueue(admin.getQueue("q").setMaxDeliveryCount(5));

        assertThat(take(receiver("q")).getDeliveryCount()).isZero();
    }

    @Test
    void deferralIsRefusedAsNotModelled() {
        send("q", "x");
        var receiver = receiver("q");

        assertNotAllowed("deferral", () -> receiver.defer(take(receiver)));
    }
}

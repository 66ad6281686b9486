package dev.waybill.testservers.servicebus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.azure.core.amqp.exception.AmqpErrorCondition;
import com.azure.messaging.servicebus.ServiceBusMessage;
import com.azure.messaging.servicebus.ServiceBusReceiverClient;
import com.azure.messaging.servicebus.ServiceBusSenderClient;
import com.azure.messaging.servicebus.administration.models.CreateQueueOptions;
import com.azure.messaging.servicebus.administration.models.CreateSubscriptionOptions;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SessionsTest extends StandInCase {
    private ServiceBusSenderClient sender;

    @BeforeEach
    void createQueue() {
        admin.createQueue("q", new CreateQueueOptions().setSessionRequired(true));
        sender = sender("q");
    }

    private void sendTo(String session, String... bodies) {
        sender.sendMessages(Arrays.stream(bodies)
                .map(body -> new ServiceBusMessage(body).setSessionId(session))
                .toList());
    }

    private ServiceBusReceiverClient accept(String session) {
        return closing(sessions("q").acceptSession(session));
    }

    @Test
    void eachReceiverGetsTheNextFreeSessionInOrder() {
        sendTo("a", "a1");
        sendTo("b", "b1");
        sendTo("a", "a2");
        var first = closing(sessions("q").acceptNextSession());
        var second = closing(sessions("q").acceptNextSession());

        assertThat(bodies(take(first, 2))).containsExactly("a1", "a2");
        assertThat(bodies(take(second, 1))).containsExactly("b1");
        assertThat(view("q").lockedSessions()).containsExactly("a", "b");
        assertThat(bodies(second.peekMessages(10))).containsExactly("b1");
    }

    @Test
    void theWaitForASessionEndsWithItsFirstMessage() {
        var accepted = CompletableFuture.supplyAsync(sessions("q")::acceptNextSession);
        await().until(() -> view("q").links() == 1);
        sendTo("late", "x");

        assertThat(closing(accepted.join()).getSessionId()).isEqualTo("late");
    }

    @Test
    void theWaitForASessionEndsWithTheTimeoutThatTheClientAskedFor() {
        var accepted = CompletableFuture.supplyAsync(sessions("q")::acceptNextSession);
        await().until(() -> view("q").links() == 1);
        server.advance(PATIENCE);

        assertRefused(AmqpErrorCondition.TIMEOUT_ERROR, "within 19000 ms", accepted::join);
        assertThat(view("q").links()).isZero();
    }

    @Test
    void aSessionHasOneHolderEvenWhenEmpty() {
        var holder = accept("a");
        assertRefused(AmqpErrorCondition.SESSION_CANNOT_BE_LOCKED, "'a'", () -> accept("a"));

        sendTo("a", "x");
        assertThat(take(holder).getSessionId()).isEqualTo("a");
    }

    @Test
    void closingASessionDoesNotRaiseTheCount() {
        sendTo("a", "1", "2");
        var first = accept("a");
        take(first, 2);
        first.close();
        await().until(() -> view("q").lockedSessions().isEmpty());

        var again = take(accept("a"), 2);
        assertThat(bodies(again)).containsExactly("1", "2");
        assertThat(again).allMatch(message -> message.getDeliveryCount() == 0);
    }

    @Test
    void aLockThatIsNotRenewedIsLostAndRaisesTheCount() {
        sendTo("a", "x");
        var holder = accept("a");
        take(holder);
        server.advance(Duration.ofSeconds(35));
        assertThat(holder.renewSessionLock())
                .isAfter(OffsetDateTime.now(ZoneOffset.UTC).plusSeconds(30));
        server.advance(Duration.ofSeconds(35));
        assertThat(view("q").lockedSessions()).containsExactly("a");

        server.advance(Duration.ofSeconds(35));
        assertThat(take(accept("a")).getDeliveryCount()).isEqualTo(1);
        assertRefused(AmqpErrorCondition.SESSION_LOCK_LOST, "lost", holder::renewSessionLock);
    }

    @Test
    void anAbandonedMessageComesNext() {
        sendTo("a", "1", "2");
        var holder = accept("a");
        holder.abandon(take(holder));

        assertThat(bodies(take(holder, 2))).containsExactly("1", "2");
    }

    @Test
    void stateOutlivesItsHolder() {
        var first = accept("a");
        assertThat(first.getSessionState()).isNull();
        first.setSessionState(new byte[] {1, 2});
        first.close();
        await().until(() -> view("q").lockedSessions().isEmpty());

        assertThat(accept("a").getSessionState()).containsExactly(1, 2);
    }

    @Test
    void stateAndNamesAreLimited() {
        assertRefused(
                AmqpErrorCondition.LINK_PAYLOAD_SIZE_EXCEEDED,
                "state",
                () -> accept("a").setSessionState(new byte[256 * 1024 + 1]));
        assertRefused(AmqpErrorCondition.ARGUMENT_OUT_OF_RANGE_ERROR, "128", () -> accept("s".repeat(129)));
    }

    @Test
    void oneExpiredMessageTakesItsSessionWithIt() {
        sender.sendMessage(new ServiceBusMessage("brief").setSessionId("a").setTimeToLive(Duration.ofSeconds(30)));
        sendTo("a", "lasting");
        server.advance(Duration.ofSeconds(31));
        var holder = accept("a");
        var next = CompletableFuture.supplyAsync(() -> take(holder));
        await().until(() -> view("q").active() == 0);
        sendTo("a", "new");

        assertThat(next.join().getBody()).hasToString("new");
    }

    @Test
    void aQueueRefusesAMessageWithoutASessionAndASubscriptionDeadLettersIt() {
        assertNotAllowed("no session id", () -> send("q", "x"));

        admin.createTopic("t");
        admin.createSubscription("t", "s", new CreateSubscriptionOptions().setSessionRequired(true));
        send("t", "x");
        assertThat(take(deadLetters("t/subscriptions/s")).getDeadLetterReason()).isEqualTo("Session id is null.");
    }

    @Test
    void theReceiverMustFitTheEntity() {
        admin.createQueue("plain");

        assertNotAllowed("requires sessions", () -> take(receiver("q")));
        assertNotAllowed("has no sessions", () -> sessions("plain").acceptSession("a"));
    }
}

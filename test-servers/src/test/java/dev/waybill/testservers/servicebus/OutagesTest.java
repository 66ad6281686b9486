package dev.waybill.testservers.servicebus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.azure.core.amqp.exception.AmqpErrorCondition;
import com.azure.messaging.servicebus.ServiceBusMessage;
import com.azure.messaging.servicebus.administration.models.CreateQueueOptions;
import java.net.ConnectException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutagesTest extends StandInCase {
    @BeforeEach
    void createQueue() {
        admin.createQueue("q");
    }

    @Test
    void aRestartKeepsMessagesAndDropsLocks() {
        var sender = sender(connect().retryOptions(retries(5)), "q");
        sender.sendMessage(new ServiceBusMessage("before"));
        take(receiver("q"));
        assertThat(server.connections()).isEqualTo(2);

        server.kill();
        assertThat(server.connections()).isZero();
        assertThat(view("q").locked()).isZero();
        assertThatThrownBy(() -> openSocket().close()).isInstanceOf(ConnectException.class);

        server.restart();
        sender.sendMessage(new ServiceBusMessage("after"));
        assertThat(peek("q")).containsExactly("before", "after");
    }

    @Test
    void aDroppedConnectionFreesItsSessionsWithoutCounting() {
        admin.createQueue("keyed", new CreateQueueOptions().setSessionRequired(true));
        sender("keyed").sendMessage(new ServiceBusMessage("x").setSessionId("a"));
        take(closing(sessions("keyed").acceptNextSession()));
        server.dropConnections();

        assertThat(take(closing(sessions("keyed").acceptNextSession())).getDeliveryCount())
                .isZero();
    }

    @ParameterizedTest
    @CsvSource({
        "SERVER_BUSY, SERVER_BUSY_ERROR, 429",
        "TIMEOUT, TIMEOUT_ERROR, 408",
        "INTERNAL_ERROR, INTERNAL_ERROR, 500",
        "QUOTA_EXCEEDED, RESOURCE_LIMIT_EXCEEDED, 403",
        "UNAUTHORIZED, UNAUTHORIZED_ACCESS, 401"
    })
    void anInjectedFaultLastsUntilHealed(Fault fault, AmqpErrorCondition condition, int status) {
        server.failAll(Operation.PEEK, fault);
        server.failAll(Operation.MANAGE, fault);
        assertRefused(condition, "", () -> peek("q"));
        assertRefused(status, "", () -> admin.deleteQueue("q"));

        server.heal();
        assertThat(peek("q")).isEmpty();
        assertThat(admin.getQueueExists("q")).isTrue();
    }

    @Test
    void theSdkRidesOutBriefFaults() {
        var patient = connect().retryOptions(retries(3));
        server.failNext(Operation.SEND, 2, Fault.TIMEOUT);
        server.failNext(Operation.SETTLE, 1, Fault.TIMEOUT);
        sender(patient, "q").sendMessage(new ServiceBusMessage("x"));
        var receiver = receiver(patient, "q");
        receiver.complete(take(receiver));

        assertThat(server.count(Operation.SEND)).isEqualTo(3);
        assertThat(server.count(Operation.SETTLE)).isEqualTo(2);
        assertThat(view("q").active()).isZero();
    }

    @Test
    void attachingAndRenewingCanBeThrottled() {
        send("q", "x");
        var receiver = receiver("q");
        var message = take(receiver);
        server.failAll(Operation.RENEW, Fault.SERVER_BUSY);
        server.failAll(Operation.ATTACH_SENDER, Fault.SERVER_BUSY);
        server.failAll(Operation.ATTACH_RECEIVER, Fault.SERVER_BUSY);

        assertRefused(AmqpErrorCondition.SERVER_BUSY_ERROR, "throttled", () -> receiver.renewMessageLock(message));
        assertRefused(AmqpErrorCondition.SERVER_BUSY_ERROR, "throttled", () -> send("q", "y"));
        assertRefused(AmqpErrorCondition.SERVER_BUSY_ERROR, "throttled", () -> take(receiver("q")));
    }

    @Test
    void aClosedServerSaysSo() {
        server.close();

        assertThatThrownBy(server::entities).hasMessageContaining("closed");
        assertThatThrownBy(() -> openSocket().close()).isInstanceOf(ConnectException.class);
    }
}

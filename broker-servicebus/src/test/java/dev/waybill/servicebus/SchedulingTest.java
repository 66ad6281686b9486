package dev.waybill.servicebus;

import static org.assertj.core.api.Assertions.assertThat;

import com.azure.messaging.servicebus.ServiceBusReceivedMessage;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.PublishOptions;
import dev.waybill.testservers.servicebus.Right;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SchedulingTest extends ServiceBusCase {
    @Test
    void serviceKeepsDelayedMessagesWithNoRelayAndOnlyTheRightToSend() {
        MessageBroker operator = connect();
        List<Message<String>> received = listen(operator, KEYED);
        List<String> declared = server.entities();
        MessageBroker sender = connect(server.url(Right.SEND), builder -> builder.provision(false));

        IntStream.range(0, 40)
                .mapToObj(i -> sender.publishAsync(
                        KEYED,
                        "a:" + i,
                        i % 2 == 0 ? PublishOptions.defaults().delay(Duration.ofDays(30)) : PublishOptions.defaults()))
                .toList()
                .forEach(CompletableFuture::join);
        sender.close();

        await("those that were not delayed", () -> received.size() == 20);
        assertThat(entity("orders").scheduled()).isEqualTo(20);
        assertThat(server.entities()).isEqualTo(declared);
        await(
                "they are settled",
                () -> operator.admin().lag("orders", "billing").total().orElseThrow() == 0);
    }

    @Test
    void dueTimeIsRoundedUp() {
        MessageBroker broker = connect();
        broker.admin().declare(PLAIN, "billing");
        Instant whole = Instant.now().plus(Duration.ofHours(1)).truncatedTo(ChronoUnit.SECONDS);
        broker.publish(PLAIN, "x", PublishOptions.defaults().deliverAt(whole.plusNanos(1)));

        server.advance(Duration.ofHours(2));

        ServiceBusReceivedMessage message = closing(sdk().receiver()
                        .topicName("orders")
                        .subscriptionName("billing")
                        .buildClient())
                .peekMessage();
        assertThat(message.getScheduledEnqueueTime().toInstant()).isEqualTo(whole.plusMillis(1));
    }
}

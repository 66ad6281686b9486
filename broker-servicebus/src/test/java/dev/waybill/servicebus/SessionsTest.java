package dev.waybill.servicebus;

import static org.assertj.core.api.Assertions.assertThat;

import com.azure.messaging.servicebus.ServiceBusMessage;
import com.azure.messaging.servicebus.ServiceBusSenderClient;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.Topic;
import dev.waybill.testservers.servicebus.Operation;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SessionsTest extends ServiceBusCase {
    @Test
    void sparseKeysCostNoLinks() {
        MessageBroker broker = connect();
        List<Message<String>> received = listen(broker, KEYED);
        long before = server.count(Operation.ATTACH_RECEIVER);

        broker.publishAll(
                KEYED, IntStream.range(0, 3_000).mapToObj(i -> i + ":").toList());

        await("all", () -> received.size() == 3_000);
        assertThat(server.count(Operation.ATTACH_RECEIVER) - before).isLessThan(100);
        assertThat(server.count(Operation.SEND)).isLessThan(1_500);
    }

    @Test
    void otherProducersSessionsAreReadInOrderAndLetGo() {
        List<Message<String>> received = listen(connect(), KEYED);
        ServiceBusSenderClient sender = sdkSender();
        List<String> sessions = Stream.concat(
                        Stream.of("waybill-99", "7"), IntStream.range(0, 98).mapToObj(i -> "customer-" + i))
                .toList();
        for (String session : sessions) {
            sender.sendMessages(Stream.of("1", "2", "3")
                    .map(text -> new ServiceBusMessage(text).setSessionId(session))
                    .toList());
        }

        await("all", () -> received.size() == 300);
        for (String session : sessions.subList(1, 100)) {
            assertThat(received.stream()
                            .filter(message -> message.key().equals(Optional.of(session)))
                            .map(Message::payload))
                    .containsExactly("1", "2", "3");
        }
        await("they are let go", () -> entity(BILLING).lockedSessions().stream().noneMatch(sessions::contains));
        assertThat(entity(BILLING).active()).isZero();
    }

    @Test
    void messageWithoutASessionIsFetchedFromTheNativeDeadLetters() {
        List<Message<String>> received = listen(connect(), KEYED);

        sdkSender().sendMessage(new ServiceBusMessage("stray"));

        await("it is handled", () -> payloads(received).equals(List.of("stray")));
        assertThat(received.get(0).headers()).containsKey("DeadLetterReason");
        await("it is settled", () -> entity(BILLING).deadLettered() == 0);
    }

    @Test
    void expiredMessageIsFetchedFromTheNativeDeadLetters() {
        MessageBroker broker = connect();
        broker.admin().declare(PLAIN, "billing");
        sdkSender().sendMessage(new ServiceBusMessage("late").setTimeToLive(Duration.ofMinutes(1)));
        server.advance(Duration.ofMinutes(2));

        List<Message<String>> received = listen(broker, PLAIN);

        await("it is handled", () -> payloads(received).equals(List.of("late")));
        assertThat(received.get(0).headers()).containsEntry("DeadLetterReason", "TTLExpiredException");
    }

    @Test
    void twoSubscriptionsOfOneProcessShareThePartitions() {
        MessageBroker broker = connect();
        List<Message<String>> first = listen(broker, KEYED);
        List<Message<String>> second = listen(broker, KEYED);
        AtomicInteger sent = new AtomicInteger();

        await("both get some", () -> {
            broker.publish(KEYED, sent.incrementAndGet() + ":");
            return !first.isEmpty() && !second.isEmpty();
        });

        await("all", () -> first.size() + second.size() >= sent.get());
        assertThat(Stream.concat(first.stream(), second.stream()).map(Message::payload))
                .hasSize(sent.get())
                .doesNotHaveDuplicates();
    }

    @Test
    void partitionOfASilentOwnerMovesWhenItsLockEnds() {
        MessageBroker broker = connect(server.url(), builder -> builder.option("lockDuration", "5s"));
        Topic<String> topic = KEYED.partitions(1);
        broker.admin().declare(topic, "billing");
        broker.publishAll(topic, List.of("a:1", "a:2", "a:3"));
        var sessions = closing(sdk().sessionReceiver()
                .topicName("orders")
                .subscriptionName("billing")
                .maxAutoLockRenewDuration(Duration.ZERO)
                .buildClient());
        assertThat(closing(sessions.acceptSession("waybill-0")).receiveMessages(2))
                .hasSize(2);

        List<Message<String>> received = listen(broker, topic);

        await("all", () -> received.size() == 3);
        assertThat(payloads(received)).containsExactly("a:1", "a:2", "a:3");
    }
}

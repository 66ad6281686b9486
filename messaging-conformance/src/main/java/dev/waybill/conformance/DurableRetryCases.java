package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.waybill.ConfigurationException;
import dev.waybill.DeadLetter;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.TryLaterException;
import dev.waybill.conformance.Call.Op;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.TransportException.Fault;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** A failed message can wait on the broker, for its group alone and with its attempt count. */
interface DurableRetryCases {
    /** That many attempts, 100 ms apart. */
    static RetryPolicy durably(int attempts) {
        Duration wait = Duration.ofMillis(100);
        return RetryPolicy.attempts(attempts)
                .backoff(wait, wait)
                .withoutJitter()
                .durable();
    }

    @Test
    @Order(2)
    default void durableRetriesFollowThoseInPlaceAndNoOtherGroupSeesThem(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<String> topic = rig.textTopic().keyedBy(text -> "k").partitions(1);
        Inbox<String> bystander = rig.inbox(broker, topic);
        String group = rig.name("group");
        RetryPolicy policy = durably(4).durableAfter(RetryCases.quickly(2)).allowingReordering();
        Inbox<String> inbox = new Inbox<>(rig);
        broker.subscribe(topic, SubscribeOptions.group(group).retry(policy), inbox.failing());

        Receipt receipt = broker.publish(topic, "bad", PublishOptions.defaults().header("tenant", "acme"));
        Letters.awaitWritten(rig, broker, 1);

        List<Message<String>> attempts = inbox.messages();
        assertThat(attempts).extracting(Message::attempt).containsExactly(1, 2, 3, 4);
        assertThat(attempts)
                .extracting(Message::id, Message::key, Message::headers, Message::topic, Message::time)
                .containsOnly(tuple(
                        receipt.id(),
                        Optional.of("k"),
                        Map.of("tenant", "acme"),
                        topic.name(),
                        attempts.get(0).time()));
        for (int i = 2; i < attempts.size(); i++) {
            assertThat(inbox.arrival(attempts.get(i)).toEpochMilli())
                    .as("the start of attempt %d", i + 1)
                    .isGreaterThanOrEqualTo(inbox.arrival(attempts.get(i - 1)).toEpochMilli() + 100);
        }
        assertThat(Letters.read(broker.deadLetters(topic, group)))
                .extracting(DeadLetter::id, DeadLetter::attempts, DeadLetter::topic, DeadLetter::position)
                .containsExactly(
                        tuple(receipt.id(), 4, topic.name(), attempts.get(0).position()));

        broker.deadLetters(topic, group).replay();
        assertThat(inbox.await(5).get(4).attempt())
                .as("the attempt after a replay")
                .isEqualTo(1);
        broker.publish(topic, "marker");
        bystander.awaitPayload("marker");
        assertThat(bystander.payloads()).containsExactly("bad", "marker");
    }

    @Test
    @Order(2)
    default void attemptCountOutlivesARestart(Rig rig) {
        MessageBroker first = rig.connect();
        Topic<String> topic = rig.textTopic();
        SubscribeOptions options = SubscribeOptions.group(rig.name("group")).retry(durably(5));
        Inbox<String> before = new Inbox<>(rig);
        first.subscribe(topic, options, message -> {
            before.handle(message);
            throw message.attempt() < 3 ? new IOException("Not yet.") : new TryLaterException(Duration.ofHours(1));
        });
        first.publish(topic, "bad");
        before.await(3);

        first.close();

        assertThat(rig.inbox(rig.connect(), topic, options).awaitFirst().attempt())
                .as("the attempt after a restart")
                .isEqualTo(3);
    }

    @Test
    default void keyGoesOnOnceItsRetryIsStoredAndNotBefore(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<String> topic = rig.textTopic().keyedBy(text -> "k").partitions(1);
        RetryPolicy policy = RetryCases.muchLater().durable().allowingReordering();
        Inbox<String> inbox = new Inbox<>(rig);
        broker.subscribe(topic, SubscribeOptions.group(rig.name("group")).retry(policy), inbox.failing());
        Sabotage storing = rig.tap(broker).fail(Fault.UNAVAILABLE, call -> call.is(Op.SEND, Kind.REDELIVERIES));
        Intake intake = rig.tap(broker).intake(topic);

        Receipt first = broker.publishAll(topic, List.of("first", "second")).get(0);
        rig.await("storing the retry has failed", () -> storing.hits() > 0);
        intake.awaitQuiet(rig);
        assertThat(intake.ackedIds()).as("settled with no retry stored").isEmpty();
        assertThat(inbox.payloads()).containsOnly("first");
        storing.end();

        inbox.awaitPayload("second");
        intake.awaitAcked(rig, first);
        assertThat(rig.heard(broker).deadLetters).isEmpty();
    }

    @Test
    default void durableRetryIsRefusedWhereItWouldBreakAnOrderOrHasNoGroup(Rig rig) {
        MessageBroker broker = rig.connect();

        assertThatThrownBy(() -> rig.inbox(
                        broker,
                        rig.keyedTopic(),
                        SubscribeOptions.group(rig.name("group")).retry(durably(2))))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("allowingReordering");
        assertThatThrownBy(() -> rig.inbox(
                        broker, rig.textTopic(), SubscribeOptions.broadcast().retry(durably(2))))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("broadcast");
        assertThat(broker.subscriptions()).isEmpty();
    }
}

package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.DeadLetters;
import dev.waybill.EncodedMessage;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingObserver.Loss;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.conformance.Call.Op;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.TransportException.Fault;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import org.junit.jupiter.api.Test;

/** Promise 6, second half: nothing is thrown away. */
interface DeadLetterCases {
    @Test
    default void deadLetterKeepsTheOriginalAndTheCause(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<byte[]> topic = Topic.bytes(rig.name("topic")).keyed();
        String group = rig.name("group");
        Inbox<byte[]> inbox = new Inbox<>(rig);
        broker.subscribe(topic, SubscribeOptions.group(group).retry(RetryCases.quickly(3)), message -> {
            inbox.handle(message);
            Arrays.fill(message.payload(), (byte) 7);
            throw new IOException("Disk «full»\r\non attempt " + message.attempt());
        });
        byte[] body = {0, -1, 13, 10, -128};
        Instant before = Instant.now();

        EncodedMessage sent =
                broker.encode(topic, body, PublishOptions.defaults().key("clé").header("tenant", "Ünï 語"));
        broker.forward(sent);
        Letters.awaitWritten(rig, broker, 1);

        assertThat(Letters.read(rig.connect().deadLetters(topic.name(), group)))
                .singleElement()
                .satisfies(letter -> {
                    assertThat(letter.id()).isEqualTo(sent.id());
                    assertThat(letter.key()).contains("clé");
                    assertThat(letter.body()).isEqualTo(body);
                    assertThat(letter.headers()).isEqualTo(Map.of("tenant", "Ünï 語"));
                    assertThat(letter.encoded().headers()).containsExactlyInAnyOrderElementsOf(sent.headers());
                    assertThat(letter.reason()).contains("IOException", "Disk «full»", "on attempt 3");
                    assertThat(letter.stackTrace()).contains(DeadLetterCases.class.getName());
                    assertThat(letter.attempts()).isEqualTo(3);
                    assertThat(letter.time())
                            .isBetween(before.minusSeconds(1), Instant.now().plusSeconds(1));
                    assertThat(letter.topic()).isEqualTo(topic.name());
                    assertThat(letter.group()).isEqualTo(group);
                    assertThat(letter.position()).isEqualTo(inbox.awaitFirst().position());
                });
    }

    @Test
    default void peekShowsTheOldestAndTakesNothing(Rig rig) {
        DeadLetters letters = new Failing(rig, "a", "b", "c").letters();

        assertThat(Rig.ifSupported(() -> letters.peek(2)))
                .extracting(Letters::text)
                .containsExactly("a", "b");
        assertThat(Letters.read(letters)).extracting(Letters::text).containsExactly("a", "b", "c");
    }

    @Test
    default void groupThatNeverFailedHasNoDeadLetters(Rig rig) {
        DeadLetters letters = new Failing(rig).letters();

        assertThat(Letters.read(letters)).isEmpty();
        assertThat(letters.replay()).isZero();
    }

    @Test
    default void failingDeadLetterWriteLosesNothingAndHoldsTheKey(Rig rig) {
        Failing failing = new Failing(rig);
        Tap tap = rig.tap(failing.broker);
        Sabotage sabotage = tap.fail(Fault.UNAVAILABLE, call -> call.is(Op.SEND, Kind.DEAD_LETTERS));

        failing.broker.publishAll(failing.topic, List.of("a", "b"));
        rig.await("the write has been tried again", () -> sabotage.hits() >= 2);
        assertThat(tap.intake(failing.topic).ackedIds()).isEmpty();
        assertThat(failing.refused.payloads()).containsOnly("a");
        assertThat(rig.heard(failing.broker).deadLetters).isEmpty();
        sabotage.end();

        Letters.awaitWritten(rig, failing.broker, 2);
        assertThat(Letters.read(failing.letters())).extracting(Letters::text).containsExactly("a", "b");
    }

    @Test
    default void withoutDeadLettersEveryLossIsReported(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<String> topic = rig.textTopic();
        String group = rig.name("group");
        IOException failure = new IOException("Always.");
        for (SubscribeOptions options :
                List.of(SubscribeOptions.group(group).withoutDeadLetters(), SubscribeOptions.broadcast())) {
            broker.subscribe(topic, options.retry(RetryCases.quickly(2)), message -> {
                throw failure;
            });
        }

        Receipt receipt = broker.publish(topic, "doomed");

        Queue<Loss> losses = rig.heard(broker).losses;
        rig.eventually(() -> assertThat(losses)
                .extracting(Loss::group)
                .containsExactlyInAnyOrder(Optional.of(group), Optional.empty()));
        assertThat(losses).allSatisfy(loss -> {
            assertThat(loss.topic()).isEqualTo(topic.name());
            assertThat(loss.message().map(Message::id)).contains(receipt.id());
            assertThat(loss.error()).contains(failure);
        });
        assertThat(rig.tap(broker).declaredTopics()).containsExactly(topic.name());
        rig.tap(broker).intake(topic).awaitAcked(rig, receipt);
    }
}

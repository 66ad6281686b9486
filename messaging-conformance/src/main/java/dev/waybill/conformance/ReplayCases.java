package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.waybill.DeadLetter;
import dev.waybill.DeadLetters;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingException;
import dev.waybill.MessagingNotSupportedException;
import dev.waybill.SubscribeOptions;
import dev.waybill.conformance.Call.Op;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.TransportException.Fault;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Replaying and discarding dead letters. */
interface ReplayCases {
    @Test
    default void filteredReplayReachesThatGroupAloneAndKeepsTheRestInOrder(Rig rig) {
        Failing failing = new Failing(rig);
        Inbox<String> bystander = rig.inbox(failing.broker, failing.topic);
        failing.bury("a", "B", "c", "D", "e");
        failing.mend();

        assertThat(failing.letters().replay(letter -> Letters.text(letter).matches("[A-Z]")))
                .isEqualTo(2);

        for (String payload : List.of("B", "D")) {
            Message<String> original = bystander.awaitPayload(payload);
            Message<String> replayed = failing.handled.awaitPayload(payload);
            assertThat(replayed.id()).isEqualTo(original.id());
            assertThat(replayed.key()).isEqualTo(original.key());
            assertThat(replayed.time()).isEqualTo(original.time());
            assertThat(replayed.headers()).isEqualTo(original.headers());
            assertThat(replayed.topic()).isEqualTo(original.topic());
            assertThat(replayed.attempt()).isEqualTo(1);
        }
        failing.broker.publish(failing.topic, "marker");
        bystander.awaitPayload("marker");
        failing.handled.awaitPayload("marker");
        assertThat(bystander.payloads()).containsExactly("a", "B", "c", "D", "e", "marker");
        assertThat(failing.handled.payloads()).containsExactlyInAnyOrder("B", "D", "marker");
        assertThat(Letters.read(failing.letters())).extracting(Letters::text).containsExactly("a", "c", "e");
    }

    @Test
    default void replayEndsAtTheLettersThatWereThereThoughTheyFailAgain(Rig rig) {
        Failing failing = new Failing(rig, "a", "b", "c");
        List<DeadLetter> before = Letters.read(failing.letters());

        assertThat(failing.letters().replay()).isEqualTo(3);

        Letters.awaitWritten(rig, failing.broker, 6);
        assertThat(Letters.read(failing.letters()))
                .extracting(DeadLetter::encoded)
                .containsExactlyInAnyOrderElementsOf(
                        before.stream().map(DeadLetter::encoded).toList());
    }

    @Test
    default void replayWaitsForAGroupThatIsNotRunning(Rig rig) {
        Failing failing = new Failing(rig, "a");
        failing.broker.close();

        MessageBroker operator = rig.connect();
        assertThat(operator.deadLetters(failing.topic.name(), failing.group).replay())
                .isEqualTo(1);

        Inbox<String> inbox = rig.inbox(operator, failing.topic, SubscribeOptions.group(failing.group));
        assertThat(inbox.awaitFirst().payload()).isEqualTo("a");
    }

    @Test
    default void twoInstancesThatReplayAtOnceSendEachLetterOnce(Rig rig) throws Exception {
        String[] payloads = IntStream.range(0, 200).mapToObj(Integer::toString).toArray(String[]::new);
        Failing failing = new Failing(rig, payloads);
        failing.mend();
        DeadLetters elsewhere = rig.connect().deadLetters(failing.topic, failing.group);
        AtomicLong replayed = new AtomicLong();

        Future<?> rival = rig.start(() -> replayed.addAndGet(elsewhere.replay()));
        replayed.addAndGet(failing.letters().replay());
        rig.result(rival);

        assertThat(replayed).hasValue(payloads.length);
        assertThat(failing.handled.await(payloads.length))
                .extracting(Message::payload)
                .containsExactlyInAnyOrder(payloads);
    }

    @Test
    @Order(1)
    default void replayAndDiscardNeedNoBrokerThatCanCountOrPeek(Rig rig) {
        Failing failing = new Failing(rig, "a", "b", "c");
        failing.mend();
        DeadLetters letters = rig.connect(builder -> builder.decorateTransport(real -> new ForwardingTransport(real) {
                    @Override
                    public <C> Optional<C> unwrap(Class<C> type) {
                        return Optional.empty();
                    }
                }))
                .deadLetters(failing.topic, failing.group);

        assertThat(letters.count()).isEmpty();
        assertThatThrownBy(() -> letters.peek(1)).isInstanceOf(MessagingNotSupportedException.class);
        assertThat(letters.discard(letter -> letter.id().equals("b"))).isEqualTo(1);
        assertThat(letters.replay()).isEqualTo(2);

        assertThat(failing.handled.await(2)).extracting(Message::payload).containsExactlyInAnyOrder("a", "c");
    }

    @Test
    default void filteredDiscardRemovesOnlyWhatMatches(Rig rig) {
        DeadLetters letters = new Failing(rig, "a", "B", "c", "D", "e").letters();
        List<Instant> times =
                Letters.read(letters).stream().map(DeadLetter::time).toList();

        assertThat(letters.discard(letter -> Letters.text(letter).matches("[A-Z]")))
                .isEqualTo(2);

        assertThat(Letters.read(letters))
                .extracting(Letters::text, DeadLetter::time)
                .containsExactly(tuple("a", times.get(0)), tuple("c", times.get(2)), tuple("e", times.get(4)));
        assertThat(letters.discard(letter -> true)).isEqualTo(3);
        assertThat(Letters.read(letters)).isEmpty();
    }

    @Test
    default void replayThatIsCutShortLosesNothing(Rig rig) {
        Failing failing = new Failing(rig, "a", "b", "c");
        failing.mend();
        Sabotage sabotage = rig.tap(failing.broker)
                .fail(
                        Fault.UNAVAILABLE,
                        call -> call.is(Op.SEND, Kind.REDELIVERIES) && call.id().equals("b"));

        assertThatThrownBy(failing.letters()::replay).isInstanceOf(MessagingException.class);
        sabotage.end();
        failing.letters().replay();

        rig.eventually(() -> assertThat(failing.handled.payloads()).contains("a", "b", "c"));
        assertThat(Letters.read(failing.letters())).isEmpty();
    }
}

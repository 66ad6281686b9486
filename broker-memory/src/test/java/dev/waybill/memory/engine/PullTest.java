package dev.waybill.memory.engine;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.ConfigurationException;
import dev.waybill.Deduplication;
import dev.waybill.DeduplicationStore;
import dev.waybill.Message;
import dev.waybill.MessagingException;
import dev.waybill.PublishOptions;
import dev.waybill.Pull;
import dev.waybill.PullOptions;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.memory.InMemoryBroker;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class PullTest {
    private static final Topic<String> NOTES =
            Topic.text("notes").keyedBy(text -> "k").partitions(1);
    private static final SubscribeOptions GROUP = SubscribeOptions.group("g");
    private static final PullOptions UNTIL_IDLE = PullOptions.defaults().idleTimeout(Duration.ofSeconds(10));

    @AutoClose
    private final Timeline time = new Timeline();

    private final InMemoryBroker broker = time.broker;

    private Pull<Message<String>> pull(SubscribeOptions options, PullOptions pulling, String... payloads) {
        broker.publishAll(NOTES, List.of(payloads));
        return broker.pull(NOTES, options, pulling);
    }

    /** What the group has not settled. */
    private List<String> rest() {
        try (Stream<Message<String>> stream = broker.pull(NOTES, GROUP, UNTIL_IDLE).stream()) {
            return stream.map(Message::payload).toList();
        }
    }

    @Test
    void aScriptEndsOnceItHasCaughtUpAndLeavesNothing() {
        broker.publishAll(NOTES, List.of("a", "b", "c"));

        assertThat(rest()).containsExactly("a", "b", "c");

        assertThat(time.elapsed()).isEqualTo(Duration.ofSeconds(10));
        time.assertLag(NOTES, 0);
    }

    @Test
    void askingTwiceWhetherThereIsMoreSkipsNothing() {
        try (Pull<Message<String>> pull = pull(GROUP, UNTIL_IDLE, "a", "b", "c")) {
            assertThat(pull.next().payload()).isEqualTo("a");
            assertThat(List.of(pull.hasNext(), pull.hasNext())).containsOnly(true);
            pull.settle();
        }

        assertThat(rest()).containsExactly("b", "c");
    }

    @Test
    void anExceptionInAPipelineHandsBackItsMessage() {
        try (Stream<Message<String>> stream = pull(GROUP, UNTIL_IDLE, "1", "two", "3").stream()) {
            assertThatThrownBy(() -> stream.forEach(message -> time.note(Integer.parseInt(message.payload()))))
                    .isInstanceOf(NumberFormatException.class);
        }

        assertThat(rest()).containsExactly("two", "3");
        assertThat(time.errors).isEmpty();
    }

    @Test
    void anExplicitPullHoldsSeveralOfAKeyAndSettlesThemTogether() {
        try (Pull<Message<String>> pull =
                pull(GROUP, UNTIL_IDLE.settlingExplicitly().highWaterMark(3), "a", "b", "c", "d", "e")) {
            assertThat(Stream.generate(pull::next).limit(3).map(Message::payload))
                    .containsExactly("a", "b", "c");
            assertThatThrownBy(pull::next).isInstanceOf(MessagingException.class);
            pull.settle();
            assertThat(pull.next().payload()).isEqualTo("d");
        }

        assertThat(rest()).containsExactly("d", "e");
    }

    @Test
    void anExplicitStreamSettlesNothingByItself() {
        try (Stream<Message<String>> stream = pull(GROUP, UNTIL_IDLE.settlingExplicitly(), "a", "b").stream()) {
            assertThat(stream.map(Message::payload)).containsExactly("a", "b");
        }

        assertThat(rest()).containsExactly("a", "b");
    }

    @Test
    void aFailedMessageComesAgainAfterItsBackoffAndBeforeTheRestOfItsKey() {
        try (Pull<Message<String>> pull = pull(GROUP.retry(RetryPolicy.attempts(2)), UNTIL_IDLE, "bad", "next")) {
            while (pull.hasNext()) {
                Message<String> message = pull.next();
                time.noteAttempt(message);
                if (message.payload().equals("bad")) {
                    pull.fail(message, new IOException("On purpose."));
                }
            }
        }

        assertThat(time.notes).containsExactly("bad#1@0", "bad#2@1000", "next#1@1000");
        assertThat(time.deadPayloads()).containsExactly("bad");
    }

    @Test
    void aFailedMessageKeepsNoOtherKeyFromBeingSettled() {
        broker.publishAll(NOTES.keyedBy(text -> text), List.of("bad", "good"));
        try (Pull<Message<String>> pull = pull(GROUP, UNTIL_IDLE)) {
            pull.fail(pull.next(), new IOException("On purpose."));
            assertThat(pull.next().payload()).isEqualTo("good");
            pull.settle();
        }

        assertThat(rest()).containsExactly("bad");
    }

    @Test
    void onlyAMessageInTheCallersHandsCanBeFailed() {
        try (Pull<Message<String>> pull = pull(GROUP, UNTIL_IDLE, "a", "b")) {
            Message<String> settled = pull.next();
            pull.next();

            assertThatThrownBy(() -> pull.fail(settled, new IOException("Too late.")))
                    .isInstanceOf(MessagingException.class);
        }
    }

    @Test
    void behavioursWrapTheTimeUntilAMessageIsSettled() {
        SubscribeOptions options = GROUP.behavior(Deduplication.over(DeduplicationStore.inMemory(10)));
        try (Pull<Message<String>> pull = pull(options, UNTIL_IDLE, "a")) {
            assertThat(pull.next().payload()).isEqualTo("a");
        }

        try (Pull<Message<String>> pull = pull(options, UNTIL_IDLE)) {
            Message<String> handedBack = pull.next();
            pull.settle();
            broker.forward(handedBack.encoded());
            assertThat(pull.hasNext()).isFalse();
        }
        assertThat(rest()).isEmpty();
    }

    @Test
    void aMessageThatExpiresWhileItIsReadyIsNotReturned() {
        broker.publish(NOTES, "first");
        broker.publish(NOTES, "stale", PublishOptions.defaults().ttl(Duration.ofSeconds(5)));
        try (Pull<Message<String>> pull = pull(GROUP, UNTIL_IDLE, "fresh")) {
            pull.next();
            time.advanceMillis(5_000);

            assertThat(pull.next().payload()).isEqualTo("fresh");
        }
    }

    @Test
    void closingTheBrokerEndsAPullWithoutWaitingForItsCaller() {
        Pull<Message<String>> pull = pull(GROUP, PullOptions.defaults(), "a", "b");
        pull.next();

        broker.close();

        assertThat(pull.hasNext()).isFalse();
        assertThat(time.errors).isEmpty();
    }

    @Test
    void anInterruptEndsTheWaitAndAHandlerTimeoutIsRefused() {
        try (Pull<Message<String>> pull = pull(GROUP, PullOptions.defaults())) {
            Thread.currentThread().interrupt();
            assertThatThrownBy(pull::hasNext).isInstanceOf(MessagingException.class);
            assertThat(Thread.interrupted()).isTrue();
        }
        try (Pull<Message<String>> pull = pull(GROUP.handlerTimeout(Duration.ofSeconds(1)), UNTIL_IDLE)) {
            assertThatThrownBy(pull::next).isInstanceOf(ConfigurationException.class);
        }
    }

    /** The reader fails some messages, and now and then walks away and starts again. */
    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
    void randomFailuresAndRestartsLoseNothingAndKeepKeyOrder(long seed) {
        Random random = new Random(seed);
        Topic<String> topic = NOTES.keyedBy(text -> text.substring(0, 1)).partitions(random.nextInt(1, 4));
        List<String> published = IntStream.range(0, 60)
                .mapToObj(i -> random.nextInt(5) + "-" + i)
                .toList();
        broker.publishAll(topic, published);
        SubscribeOptions options =
                GROUP.retry(RetryPolicy.forever().backoff(Duration.ofMillis(10), Duration.ofSeconds(1)));
        List<String> finished = new ArrayList<>();

        for (int starts = 0; starts < 20 && Set.copyOf(finished).size() < published.size(); starts++) {
            PullOptions pulling = UNTIL_IDLE.highWaterMark(random.nextInt(1, 20));
            try (Pull<Message<String>> pull = broker.pull(topic, options, pulling)) {
                while (pull.hasNext()) {
                    Message<String> message = pull.next();
                    int luck = random.nextInt(30);
                    if (luck == 0) {
                        break;
                    } else if (luck < 6) {
                        pull.fail(message, new IOException("On purpose."));
                    } else {
                        finished.add(message.payload());
                    }
                }
            }
        }

        Function<String, Character> key = payload -> payload.charAt(0);
        assertThat(finished.stream().collect(groupingBy(key)))
                .isEqualTo(published.stream().collect(groupingBy(key)));
        time.assertLag(topic, 0);
    }
}

package dev.waybill.memory.engine;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.waybill.Batching;
import dev.waybill.Circuit;
import dev.waybill.CircuitBreaker;
import dev.waybill.PermanentFailureException;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import dev.waybill.TryLaterException;
import dev.waybill.memory.InMemoryBroker;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class CircuitTest {
    private static final Topic<String> NOTES =
            Topic.text("notes").keyedBy(text -> text).partitions(1);
    private static final RetryPolicy EVERY_SECOND =
            RetryPolicy.attempts(3).backoff(Duration.ofSeconds(1), Duration.ofSeconds(1));

    @AutoClose
    private final Timeline time = new Timeline();

    private final InMemoryBroker broker = time.broker;
    private volatile boolean down;

    /** Its handler fails during an outage, and always on what starts with "bad". */
    private Subscription subscribe(Topic<String> topic, CircuitBreaker breaker, RetryPolicy policy) {
        return broker.subscribe(
                topic,
                SubscribeOptions.group("g").retry(policy).circuitBreaker(breaker),
                time.failingIf(message -> down || message.payload().startsWith("bad")));
    }

    private void publishInTurn(String... payloads) {
        for (String payload : payloads) {
            broker.publish(NOTES, payload);
            broker.drain();
        }
    }

    @Test
    void itOpensTriesAgainAndClosesWithoutSpendingAttempts() {
        Subscription subscription = subscribe(NOTES, CircuitBreaker.opensAt(2, 10), EVERY_SECOND);
        down = true;
        publishInTurn("a");

        time.advanceMillis(40_000);
        assertThat(subscription.circuits())
                .containsExactly(new Circuit("notes", Optional.of("g"), 0, Circuit.State.OPEN));
        down = false;
        time.advanceMillis(30_000);
        assertThat(subscription.circuits()).extracting(Circuit::state).containsExactly(Circuit.State.HALF_OPEN);
        publishInTurn("b");

        assertThat(time.notes).containsExactly("a#1@0", "a#2@1000", "a#2@31000", "a#2@61000", "b#1@70000");
        assertThat(time.circuits)
                .containsExactly("OPEN@1000", "HALF_OPEN@31000", "OPEN@31000", "HALF_OPEN@61000", "CLOSED@70000");
    }

    @Test
    void failuresThatHaveLeftTheWindowDoNotCount() {
        subscribe(NOTES, CircuitBreaker.opensAt(2, 3), RetryPolicy.attempts(1));

        publishInTurn("bad1", "a", "b", "bad2", "c");
        assertThat(time.circuits).isEmpty();
        publishInTurn("bad3");

        assertThat(time.circuits).containsExactly("OPEN@0");
        assertThat(time.deadPayloads()).containsExactly("bad1", "bad2");
    }

    @Test
    void closingForgetsTheFailuresThatOpenedIt() {
        subscribe(NOTES, CircuitBreaker.opensAt(2, 10).halfOpenSuccesses(1), EVERY_SECOND);
        down = true;
        publishInTurn("a", "b");
        down = false;
        time.advanceMillis(30_000);

        publishInTurn("bad");

        assertThat(time.circuits).containsExactly("OPEN@0", "HALF_OPEN@30000", "CLOSED@30000");
    }

    @Test
    void permanentFailuresAndTryingLaterAreNotCounted() {
        SubscribeOptions options = SubscribeOptions.group("g").circuitBreaker(CircuitBreaker.opensAt(1, 1));
        broker.subscribe(NOTES, options, message -> {
            time.noteAttempt(message);
            throw time.elapsed().isZero()
                    ? new TryLaterException(Duration.ofSeconds(5))
                    : new PermanentFailureException("Never.");
        });
        publishInTurn("a");

        time.advanceMillis(5_000);

        assertThat(time.notes).containsExactly("a#1@0", "a#1@5000");
        assertThat(time.deadPayloads()).containsExactly("a");
        assertThat(time.retries).isEmpty();
        assertThat(time.circuits).isEmpty();
    }

    @Test
    void aHalfOpenCircuitTriesOnlyAsManyAsItNeedsAndATrialThatSaysNothingIsReplaced() {
        Semaphore answers = new Semaphore(0);
        SubscribeOptions options = SubscribeOptions.group("g")
                .circuitBreaker(CircuitBreaker.opensAt(1, 1).halfOpenSuccesses(2));
        broker.subscribe(NOTES, options, message -> {
            if (time.elapsed().isZero()) {
                throw new IOException("Down.");
            }
            time.note("trial");
            answers.acquire();
            throw new PermanentFailureException("Never.");
        });
        publishInTurn("a", "b", "c", "d", "e");

        time.advanceMillis(30_000);
        assertThat(time.notes).hasSize(2);
        answers.release(5);
        broker.drain();

        assertThat(time.deadLetters).hasSize(5);
        assertThat(time.circuits).containsExactly("OPEN@0", "HALF_OPEN@30000");
    }

    @Test
    void itNeedsAllItsSuccessesHoweverSmallTheWindow() {
        subscribe(NOTES, CircuitBreaker.opensAt(1, 1).halfOpenSuccesses(3), EVERY_SECOND);
        down = true;
        publishInTurn("a");
        down = false;

        for (String next : List.of("b", "c")) {
            time.advanceMillis(30_000);
            publishInTurn(next);
        }

        assertThat(time.circuits).containsExactly("OPEN@0", "HALF_OPEN@30000", "CLOSED@60000");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aBadMessageThatKeepsOpeningItRunsOutOfAttempts(int halfOpenSuccesses) {
        subscribe(NOTES, CircuitBreaker.opensAt(1, 5).halfOpenSuccesses(halfOpenSuccesses), EVERY_SECOND);
        publishInTurn("bad");

        for (int i = 0; i < 20; i++) {
            publishInTurn("good" + i);
            time.advanceMillis(30_000);
        }

        assertThat(time.deadPayloads()).containsExactly("bad");
        time.assertLag(NOTES, 0);
    }

    @Test
    void aBadMessageAtTheHeadOfTheOnlyKeyIsHeldAndNeverSkipped() {
        subscribe(NOTES.keyedBy(text -> "k"), CircuitBreaker.opensAt(1, 1), EVERY_SECOND);
        broker.publishAll(NOTES.keyedBy(text -> "k"), List.of("bad", "next"));

        time.advanceMillis(90_000);

        assertThat(time.notes).containsExactly("bad#1@0", "bad#1@30000", "bad#1@60000", "bad#1@90000");
    }

    @Test
    void eachPartitionHasItsOwn() {
        Topic<String> two = NOTES.partitions(2);
        Subscription subscription = subscribe(two, CircuitBreaker.opensAt(1, 1), EVERY_SECOND);
        int broken = broker.publish(two, "bad").position().orElseThrow().partition();
        broker.drain();

        List<String> elsewhere = IntStream.range(0, 10)
                .mapToObj(i -> "m" + i)
                .filter(text ->
                        broker.publish(two, text).position().orElseThrow().partition() != broken)
                .map(text -> text + "#1@0")
                .toList();
        broker.drain();

        assertThat(time.notes.subList(1, time.notes.size()))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(elsewhere);
        assertThat(subscription.circuits())
                .extracting(Circuit::partition, Circuit::state)
                .containsExactlyInAnyOrder(tuple(broken, Circuit.State.OPEN), tuple(1 - broken, Circuit.State.CLOSED));
    }

    @Test
    void durableRetriesHaveACircuitOfTheirOwn() {
        Subscription subscription = subscribe(
                NOTES,
                CircuitBreaker.opensAt(2, 2),
                RetryPolicy.attempts(4).durable().allowingReordering());
        down = true;
        publishInTurn("a");

        broker.advance(Duration.ofMinutes(5));

        assertThat(subscription.circuits())
                .extracting(Circuit::partition, Circuit::state)
                .containsExactlyInAnyOrder(
                        tuple(0, Circuit.State.CLOSED), tuple(Circuit.REDELIVERIES, Circuit.State.OPEN));
        assertThat(time.deadLetters).isEmpty();
    }

    @Test
    void aFailingBatchOpensItToo() {
        SubscribeOptions options =
                SubscribeOptions.group("g").retry(EVERY_SECOND).circuitBreaker(CircuitBreaker.opensAt(2, 10));
        broker.subscribeBatch(NOTES, options, new Batching(4, Duration.ofMillis(10)), batch -> {
            if (down) {
                throw new IOException("Down.");
            }
            batch.forEach(message -> time.note(message.payload()));
        });
        down = true;
        broker.publishAll(NOTES, List.of("a", "b", "c", "d", "e", "f"));
        broker.advance(Duration.ofMinutes(10));

        down = false;
        broker.advance(Duration.ofMinutes(1));

        assertThat(time.deadLetters).isEmpty();
        assertThat(time.notes).hasSize(6);
        assertThat(time.circuits).last().asString().startsWith("CLOSED");
    }

    /** Each outage starts after a calm, so a message can lose fewer attempts than the threshold to it. */
    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
    void randomOutagesDeadLetterNothingHealthyAndKeepKeyOrder(long seed) {
        Random random = new Random(seed);
        Topic<String> topic = NOTES.keyedBy(text -> text.substring(0, 1)).partitions(random.nextInt(1, 4));
        int threshold = random.nextInt(1, 6);
        CircuitBreaker breaker = CircuitBreaker.opensAt(threshold, threshold + random.nextInt(6))
                .recoveryTime(Duration.ofSeconds(random.nextInt(1, 31)))
                .halfOpenSuccesses(random.nextInt(1, 4));
        SubscribeOptions options = SubscribeOptions.group("g")
                .concurrency(random.nextInt(1, 9))
                .retry(RetryPolicy.attempts(threshold + 1))
                .circuitBreaker(breaker);
        List<String> handled = new CopyOnWriteArrayList<>();
        broker.subscribe(topic, options, message -> {
            if (down) {
                throw new IOException("Down.");
            }
            handled.add(message.payload());
        });

        List<String> published = new ArrayList<>();
        for (int phase = 0; phase < 8; phase++) {
            down = phase % 2 == 0;
            for (int i = random.nextInt(1, 15); i > 0; i--) {
                String payload = random.nextInt(6) + "-" + published.size();
                published.add(payload);
                broker.publish(topic, payload);
                time.advanceMillis(random.nextInt(2) * random.nextLong(3_000));
            }
            time.advanceMillis(down ? random.nextLong(200_000) : 60_000);
        }

        assertThat(time.deadLetters).isEmpty();
        assertThat(time.circuits).isNotEmpty();
        Function<String, Character> key = payload -> payload.charAt(0);
        assertThat(handled.stream().collect(groupingBy(key)))
                .isEqualTo(published.stream().collect(groupingBy(key)));
    }
}

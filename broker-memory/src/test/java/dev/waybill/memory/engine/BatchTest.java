package dev.waybill.memory.engine;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Batch;
import dev.waybill.Batching;
import dev.waybill.DeadLetter;
import dev.waybill.IngressBehavior;
import dev.waybill.Receipt;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import dev.waybill.memory.InMemoryBroker;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class BatchTest {
    private static final Topic<String> NOTES =
            Topic.text("notes").keyedBy(text -> "k").partitions(1);
    private static final SubscribeOptions GROUP = SubscribeOptions.group("g");
    private static final Batching FOUR_OR_A_SECOND = new Batching(4, Duration.ofSeconds(1));

    @AutoClose
    private final Timeline time = new Timeline();

    private final InMemoryBroker broker = time.broker;

    private void publish(String... payloads) {
        broker.publishAll(NOTES, List.of(payloads));
        broker.drain();
    }

    /** Notes each batch, and fails those with the payload "bad". */
    private void handle(Batch<String> batch) throws IOException {
        time.note(batch.payloads());
        if (batch.payloads().contains("bad")) {
            throw new IOException("On purpose.");
        }
    }

    @Test
    void aBatchGoesWhenItIsFullOrItsFirstMessageHasWaited() {
        broker.subscribeBatch(NOTES, GROUP, FOUR_OR_A_SECOND, this::handle);

        publish("a");
        time.advanceMillis(600);
        publish("b");
        time.advanceMillis(900);
        publish("c", "d", "e");
        time.advanceMillis(100);
        publish("f");
        time.advanceMillis(100);
        publish("g");
        time.advanceMillis(5_000);

        assertThat(time.notes).containsExactly("[a, b]@1000", "[c, d, e, f]@1600", "[g]@2700");
    }

    @Test
    void withNoWaitABatchIsWhateverIsReady() {
        broker.subscribeBatch(NOTES, GROUP, new Batching(4, Duration.ZERO), this::handle);

        publish("a");

        assertThat(time.notes).containsExactly("[a]@0");
    }

    @Test
    void aPausedSubscriptionStartsNoBatchThoughItsTimeComes() {
        Subscription subscription = broker.subscribeBatch(NOTES, GROUP, FOUR_OR_A_SECOND, this::handle);
        publish("a");

        subscription.pause();
        time.advanceMillis(5_000);
        assertThat(time.notes).isEmpty();
        subscription.resume();
        time.advanceMillis(1_000);

        assertThat(time.notes).singleElement().asString().startsWith("[a]");
    }

    @Test
    void aFailedBatchIsHalvedAtOnceAndOnlyWhatFailsAloneUsesAttempts() {
        broker.subscribeBatch(NOTES, GROUP.retry(RetryPolicy.attempts(2)), FOUR_OR_A_SECOND, this::handle);

        publish("a", "b", "bad", "c");
        assertThat(time.notes).containsExactly("[a, b, bad, c]@0", "[a, b]@0", "[bad, c]@0", "[bad]@0");
        time.advanceMillis(5_000);

        assertThat(time.notes.subList(4, time.notes.size()))
                .map(note -> note.split("@", 2)[0])
                .containsExactly("[bad]", "[c]");
        assertThat(time.retries).containsExactly(Duration.ofSeconds(1));
        assertThat(broker.deadLetters(NOTES, "g").peek(10))
                .extracting(DeadLetter::attempts)
                .containsExactly(2);
    }

    @Test
    void batchesAreFullAgainAfterAFailure() {
        broker.subscribeBatch(NOTES, GROUP.retry(RetryPolicy.attempts(1)), FOUR_OR_A_SECOND, this::handle);
        publish("bad", "a", "b", "c");
        time.advanceMillis(5_000);

        publish("d", "e", "f", "g");

        assertThat(time.notes).endsWith("[d, e, f, g]@5000");
    }

    @Test
    void aMarkBehindAnUnfinishedMessageOfItsKeySettlesNothingOutOfOrder() {
        Subscription subscription = broker.subscribeBatch(NOTES, GROUP, FOUR_OR_A_SECOND, batch -> {
            batch.messages().stream()
                    .filter(message -> !message.payload().equals("bad"))
                    .forEach(batch::markDone);
            handle(batch);
        });
        publish("a", "bad", "b", "c");
        subscription.close();
        time.notes.clear();

        broker.subscribe(NOTES, "g", message -> time.note(message.payload()));
        broker.drain();

        assertThat(time.notes).containsExactly("bad@0", "b@0", "c@0");
    }

    @Test
    void anInvalidMessageIsLeftOutAndDeadLettered() {
        Topic<String> checked = NOTES.validatedBy(text -> Integer.parseInt(text));
        broker.subscribeBatch(
                checked, GROUP, FOUR_OR_A_SECOND, batch -> batch.payloads().forEach(time::note));

        broker.publishAll(checked.unvalidated(), List.of("1", "two", "3", "4"));
        time.advanceMillis(5_000);

        assertThat(time.notes).map(note -> note.split("@", 2)[0]).containsExactly("1", "3", "4");
        assertThat(time.deadPayloads()).containsExactly("two");
    }

    @Test
    void behavioursNestRoundTheHandlerAndMayLeaveAMessageOut() {
        SubscribeOptions options = GROUP.behavior((message, chain) -> {
            time.note(message.payload() + ">");
            if (!message.payload().equals("skip")) {
                chain.proceed();
            }
            time.note("<" + message.payload());
        });
        broker.subscribeBatch(NOTES, options, new Batching(3, Duration.ofSeconds(1)), this::handle);

        publish("a", "skip", "b");

        assertThat(time.notes).containsExactly("a>@0", "skip>@0", "<skip@0", "b>@0", "[a, b]@0", "<b@0", "<a@0");
        time.assertLag(NOTES, 0);
    }

    @Test
    void aBehaviourThatThrowsAfterTheHandlerFailsTheWholeBatch() {
        AtomicBoolean failed = new AtomicBoolean();
        SubscribeOptions options = GROUP.behavior((message, chain) -> {
            chain.proceed();
            if (message.payload().equals("a") && !failed.getAndSet(true)) {
                throw new IOException("The commit failed.");
            }
        });
        broker.subscribeBatch(NOTES, options, new Batching(2, Duration.ofSeconds(1)), this::handle);

        publish("a", "b");

        assertThat(time.notes).containsExactly("[a, b]@0", "[a]@0", "[b]@0");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMarkIsAMessagesOutcomeUnlessABehaviourIsAllOrNothing(boolean allOrNothing) {
        List<Boolean> outcomes = new CopyOnWriteArrayList<>();
        SubscribeOptions options = GROUP.behavior((message, chain) -> {
            if (allOrNothing) {
                chain.allOrNothing();
            }
            if (message.payload().equals("a")) {
                chain.onOutcome(outcomes::add);
            }
            chain.proceed();
        });
        broker.subscribeBatch(NOTES, options, new Batching(2, Duration.ofSeconds(1)), batch -> {
            batch.messages().stream()
                    .filter(message -> message.payload().equals("a"))
                    .forEach(batch::markDone);
            handle(batch);
        });

        publish("a", "bad");

        assertThat(outcomes).isEqualTo(allOrNothing ? List.of(false, true) : List.of(true));
        time.assertLag(NOTES, 1);
    }

    @Test
    void behavioursLimitTheSizeSoThatTheirNestingFitsTheStack() {
        IngressBehavior pass = (message, chain) -> chain.proceed();
        broker.subscribeBatch(
                NOTES,
                GROUP.behavior(pass).behavior(pass),
                new Batching(1_000, Duration.ofHours(1)),
                batch -> time.note(batch.size()));

        broker.publishAll(NOTES, Collections.nCopies(250, "m"));
        broker.drain();

        assertThat(time.notes).containsExactly("125@0", "125@0");
    }

    @Test
    void aFailedPublishOfTheHandlerFailsItsBatch() {
        Topic<String> out = Topic.text("out");
        List<Future<Receipt>> sends = new CopyOnWriteArrayList<>();
        broker.subscribeBatch(
                NOTES,
                GROUP,
                new Batching(2, Duration.ofSeconds(1)),
                batch -> sends.add(broker.publishAsync(out, String.join("+", batch.payloads()))));
        broker.failNextPublish(out);

        publish("a", "b");

        assertThat(sends).hasSize(3);
        assertThat(broker.published(out)).containsExactly("a", "b");
    }

    /** The handler works through a batch until it meets a bad message or a mishap, and keeps some of that work. */
    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
    void randomFailuresAndMarksKeepKeyOrderAndDeadLetterOnlyTheBad(long seed) {
        Random random = new Random(seed);
        Topic<String> topic = NOTES.keyedBy(text -> text.substring(0, 1)).partitions(random.nextInt(1, 4));
        int keys = random.nextInt(1, 10);
        List<String> published = IntStream.range(0, 150)
                .mapToObj(i -> random.nextInt(keys) + "-" + i + (random.nextInt(25) == 0 ? "-bad" : ""))
                .toList();
        SubscribeOptions options =
                GROUP.concurrency(random.nextInt(1, 5)).retry(RetryPolicy.attempts(random.nextInt(1, 3)));
        List<String> done = new CopyOnWriteArrayList<>();
        Batching batching = new Batching(random.nextInt(2, 40), Duration.ofMillis(random.nextInt(100)));
        broker.subscribeBatch(
                topic,
                random.nextBoolean() ? options : options.behavior((message, chain) -> chain.proceed()),
                batching,
                batch -> {
                    assertThat(batch.size()).isBetween(1, batching.size());
                    Random luck = new Random(seed + batch.payloads().hashCode());
                    List<String> payloads = batch.payloads();
                    int sound = (int) payloads.stream()
                            .takeWhile(text -> !text.endsWith("bad"))
                            .count();
                    if (sound == batch.size() && (sound == 1 || luck.nextInt(4) > 0)) {
                        done.addAll(payloads);
                        return;
                    }
                    int kept = luck.nextInt(sound + 1);
                    batch.messages().subList(0, kept).forEach(batch::markDone);
                    done.addAll(payloads.subList(0, kept));
                    throw new IOException("On purpose.");
                });

        broker.publishAll(topic, published);
        broker.advance(Duration.ofMinutes(2));

        Function<String, Character> key = payload -> payload.charAt(0);
        assertThat(done.stream().collect(groupingBy(key)))
                .isEqualTo(
                        published.stream().filter(text -> !text.endsWith("bad")).collect(groupingBy(key)));
        assertThat(time.deadPayloads())
                .containsExactlyInAnyOrderElementsOf(
                        published.stream().filter(text -> text.endsWith("bad")).toList());
        time.assertLag(topic, 0);
    }
}

package dev.waybill.memory.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.EncodedMessage;
import dev.waybill.Header;
import dev.waybill.InvalidMessageException;
import dev.waybill.PublishOptions;
import dev.waybill.Topic;
import dev.waybill.memory.InMemoryBroker;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class DelayTest {
    private static final Topic<String> NOTES = Topic.text("notes");

    @AutoClose
    private final Timeline time = new Timeline();

    private final InMemoryBroker broker = time.broker;

    private static PublishOptions after(Duration delay) {
        return PublishOptions.defaults().delay(delay);
    }

    @Test
    void thirtyDaysAreKeptToTheMillisecond() {
        broker.subscribe(NOTES, "g", message -> time.note(message.payload()));
        broker.publish(NOTES, "month", after(Duration.ofDays(30)));

        broker.advance(Duration.ofDays(30).minusMillis(1));
        assertThat(broker.published(NOTES)).isEmpty();
        time.advanceMillis(1);

        assertThat(time.notes).containsExactly("month@" + Duration.ofDays(30).toMillis());
    }

    @Test
    void moreThanThirtyDaysIsRefusedAndNoDelayMeansNow() {
        assertThatThrownBy(() -> after(Duration.ofDays(30).plusMillis(1))).isInstanceOf(InvalidMessageException.class);
        assertThatThrownBy(() ->
                        broker.publish(NOTES, "never", PublishOptions.defaults().deliverAt(Instant.MAX)))
                .isInstanceOf(InvalidMessageException.class);

        broker.publish(NOTES, "zero", after(Duration.ZERO));
        broker.publish(NOTES, "past", PublishOptions.defaults().deliverAt(Instant.MIN));

        assertThat(broker.published(NOTES)).containsExactlyInAnyOrder("zero", "past");
    }

    @Test
    void aPartOfAMillisecondIsNotCutOff() {
        broker.subscribe(NOTES, "g", message -> time.note(time.elapsed().toNanos()));
        broker.publish(NOTES, "delay", after(Duration.ofNanos(1_000_001)));
        broker.publish(NOTES, "time", PublishOptions.defaults().deliverAt(time.start.plusNanos(2_000_001)));

        time.advanceMillis(10);

        assertThat(time.notes).containsExactly("1000001@1", "2000001@2");
    }

    @Test
    void aMessageThatIsEncodedNowAndForwardedLaterKeepsItsTime() {
        broker.subscribe(NOTES, "g", message -> time.note(message.payload()));
        EncodedMessage waiting = broker.encode(NOTES, "waiting", after(Duration.ofSeconds(60)));
        EncodedMessage overdue = broker.encode(NOTES, "overdue", after(Duration.ofSeconds(10)));
        time.advanceMillis(20_000);

        broker.forward(waiting);
        broker.forward(overdue);
        time.advanceMillis(60_000);

        assertThat(time.notes).containsExactly("overdue@20000", "waiting@60000");
    }

    @ParameterizedTest
    @ValueSource(longs = {32, 1_000_000}) // A day is allowed for the clock of whoever encoded it.
    void forwardingRefusesATimeThatIsTooFarAhead(long days) {
        Header due =
                Header.of("waybill-due", time.start.plus(Duration.ofDays(days)).toString());

        assertThatThrownBy(() -> broker.forward(new EncodedMessage(NOTES, "id", null, new byte[0], List.of(due))))
                .isInstanceOf(InvalidMessageException.class);
    }

    @Test
    void aFailedSendOfADueMessageIsMadeAgain() {
        broker.publish(NOTES, "note", after(Duration.ofSeconds(10)));
        broker.failNextPublish(NOTES);

        time.advanceMillis(10_000);
        assertThat(broker.published(NOTES)).isEmpty();
        time.advanceMillis(60_000);

        assertThat(broker.published(NOTES)).containsExactly("note");
    }

    @Test
    void aDelayInATransactionCountsOnlyIfThatCommits() {
        broker.subscribe(NOTES, "g", message -> time.note(message.payload()));
        assertThatThrownBy(() -> broker.transaction(sends -> {
                    sends.publish(NOTES, "abandoned", after(Duration.ofSeconds(5)));
                    throw new IllegalStateException("Second thoughts.");
                }))
                .isInstanceOf(IllegalStateException.class);
        broker.transaction(sends -> sends.publish(NOTES, "committed", after(Duration.ofSeconds(5))));

        time.advanceMillis(10_000);

        assertThat(time.notes).containsExactly("committed@5000");
    }

    @Test
    void aTopicThatIsMadeAfreshWithOtherKeyingTakesDelays() {
        broker.publish(NOTES, "old", after(Duration.ofSeconds(5)));
        broker.drain();
        broker.admin().deleteTopic(NOTES.name());
        Topic<String> keyed = NOTES.keyedBy(text -> "k");
        broker.subscribe(keyed, "g", message -> time.note(message.payload()));

        broker.publish(keyed, "new", after(Duration.ofSeconds(10)));
        time.advanceMillis(60_000);

        assertThat(time.notes).containsExactly("new@10000");
    }

    /** The crowd overfills the relay's window, with delays that are only a little longer than the last one's. */
    @ParameterizedTest
    @ValueSource(longs = {900, 2_900, 60_000})
    void aCrowdOfSlightlyLongerDelaysMakesAMessageASecondLateAtMost(long millis) {
        Map<String, Duration> firsts = new ConcurrentHashMap<>();
        broker.subscribe(NOTES, "g", message -> firsts.putIfAbsent(message.payload(), time.elapsed()));
        Duration shorter = Duration.ofMillis(millis / 2);

        broker.publishAll(NOTES, Collections.nCopies(1_200, "crowd"), text -> after(Duration.ofMillis(millis)));
        broker.publish(NOTES, "shorter", after(shorter));
        time.advanceMillis(millis + 1_000);

        assertThat(firsts.get("shorter")).isBetween(shorter, shorter.plusSeconds(1));
        assertThat(firsts.get("crowd")).isGreaterThanOrEqualTo(Duration.ofMillis(millis));
        assertThat(broker.published(NOTES)).hasSize(1_201);
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3})
    void randomDelaysAreNeverEarlyNorLate(long seed) {
        Random random = new Random(seed);
        Map<String, Duration> due = new HashMap<>();
        Map<String, Duration> arrived = new ConcurrentHashMap<>();
        broker.subscribe(
                NOTES,
                "g",
                message -> assertThat(arrived.put(message.payload(), time.elapsed()))
                        .isNull());

        for (int i = 0; i < 60; i++) {
            // Every order of magnitude up to two hours, and often next to a power of four seconds.
            long millis = random.nextBoolean()
                    ? (long) Math.pow(7_200_000, random.nextDouble())
                    : (1_000L << (2 * random.nextInt(7))) + random.nextInt(-1, 2);
            due.put("m" + i, time.elapsed().plusMillis(millis));
            broker.publish(NOTES, "m" + i, after(Duration.ofMillis(millis)));
            time.advanceMillis(random.nextInt(3) * random.nextLong(5_000));
        }
        broker.advance(Duration.ofHours(2));

        assertThat(arrived).isEqualTo(due);
    }
}

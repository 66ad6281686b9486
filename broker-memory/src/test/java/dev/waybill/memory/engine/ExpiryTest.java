package dev.waybill.memory.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Batching;
import dev.waybill.Expiry;
import dev.waybill.PublishOptions;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.memory.InMemoryBroker;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class ExpiryTest {
    private static final Topic<String> NOTES = Topic.text("notes");
    private static final SubscribeOptions GROUP = SubscribeOptions.group("g");
    private static final PublishOptions TEN_SECONDS = PublishOptions.defaults().ttl(Duration.ofSeconds(10));

    @AutoClose
    private final Timeline time = new Timeline();

    private final InMemoryBroker broker = time.broker;

    @ParameterizedTest
    @CsvSource({"9999, m#1@9999", "10000, m dropped at the age of 10000@10000"})
    void aMessageIsStaleFromTheMomentThatItsTimeRunsOut(long wait, String fate) {
        broker.publish(NOTES, "m", TEN_SECONDS);
        time.advanceMillis(wait);

        broker.subscribe(NOTES, GROUP.expiry(Expiry.defaults().dropping()), time::noteAttempt);

        time.assertLag(NOTES, 0);
        assertThat(time.notes).containsExactly(fate);
    }

    @ParameterizedTest
    @CsvSource({"69999, 2", "70000, 0"})
    void bothLimitsCountFromWhenADelayedMessageFellDue(long wait, int handled) {
        broker.publish(NOTES, "m", TEN_SECONDS.delay(Duration.ofMinutes(1)));
        broker.publish(NOTES, "m", PublishOptions.defaults().delay(Duration.ofMinutes(1)));
        time.advanceMillis(wait);

        broker.subscribe(NOTES, GROUP.expiry(Expiry.after(Duration.ofSeconds(10))), time::noteAttempt);
        broker.drain();

        assertThat(time.notes).hasSize(handled);
        assertThat(time.deadLetters).hasSize(2 - handled);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void retriesDoNotMakeAMessageYounger(boolean durable) {
        RetryPolicy policy = durable ? RetryPolicy.defaults().durable() : RetryPolicy.defaults();
        SubscribeOptions options =
                GROUP.retry(policy).expiry(Expiry.after(Duration.ofSeconds(5)).dropping());
        broker.subscribe(NOTES, options, time.failingIf(message -> true));
        broker.publish(NOTES, "m");

        broker.advance(Duration.ofMinutes(1));

        assertThat(time.notes).containsExactly("m#1@0", "m#2@1000", "m#3@3000", "m dropped at the age of 7000@7000");
    }

    @Test
    void aReplayedLetterIsStillStaleEvenUnderForever() {
        broker.publish(NOTES, "m", TEN_SECONDS);
        time.advanceMillis(10_000);
        broker.subscribe(NOTES, GROUP.retry(RetryPolicy.forever()), time::noteAttempt);
        broker.drain();

        assertThat(broker.deadLetters(NOTES, "g").replay()).isOne();
        broker.drain();

        assertThat(time.notes).isEmpty();
        assertThat(time.deadPayloads()).containsExactly("m", "m");
    }

    @Test
    void withoutDeadLettersItIsReportedAsExpiredAndNotAsLost() {
        broker.publish(NOTES, "m", TEN_SECONDS);
        time.advanceMillis(12_000);

        broker.subscribe(NOTES, GROUP.withoutDeadLetters(), time::noteAttempt);
        broker.drain();

        assertThat(time.notes).containsExactly("m dropped at the age of 12000@12000");
        assertThat(time.losses).isEmpty();
    }

    @Test
    void aMessageThatExpiresWhileItsBatchFillsIsLeftOut() {
        broker.subscribeBatch(
                NOTES, GROUP, new Batching(10, Duration.ofMinutes(1)), batch -> time.note(batch.payloads()));
        broker.publish(NOTES, "stale", TEN_SECONDS);
        broker.publish(NOTES, "fresh");

        broker.advance(Duration.ofMinutes(1));

        assertThat(time.notes).containsExactly("[fresh]@60000");
        assertThat(time.deadPayloads()).containsExactly("stale");
    }
}

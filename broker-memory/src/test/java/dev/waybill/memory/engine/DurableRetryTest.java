package dev.waybill.memory.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.DeadLetter;
import dev.waybill.PermanentFailureException;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import dev.waybill.memory.InMemoryBroker;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class DurableRetryTest {
    private static final Topic<String> NOTES = Topic.text("notes");

    @AutoClose
    private final Timeline time = new Timeline();

    private final InMemoryBroker broker = time.broker;

    private Subscription failAlways(RetryPolicy policy) {
        return broker.subscribe(NOTES, SubscribeOptions.group("g").retry(policy), time.failingIf(message -> true));
    }

    private static RetryPolicy backoff(int attempts, long firstMillis, long longestMillis) {
        return RetryPolicy.attempts(attempts).backoff(Duration.ofMillis(firstMillis), Duration.ofMillis(longestMillis));
    }

    @Test
    void backoffsDoubleUpToTheLongestAndEndInADeadLetter() {
        failAlways(backoff(5, 10_000, 30_000).durable());
        broker.publish(NOTES, "m");

        time.assertLag(NOTES, 0);
        broker.advance(Duration.ofMinutes(5));

        assertThat(time.notes).containsExactly("m#1@0", "m#2@10000", "m#3@30000", "m#4@60000", "m#5@90000");
        assertThat(time.retries).extracting(Duration::toSeconds).containsExactly(10L, 20L, 30L, 30L);
        assertThat(broker.deadLetters(NOTES, "g").peek(10))
                .extracting(DeadLetter::attempts)
                .containsExactly(5);
        assertThat(broker.published(NOTES)).containsExactly("m");
    }

    @Test
    void attemptsInPlaceComeFirstAndCountTowardsTheTotal() {
        failAlways(backoff(5, 60_000, 600_000).durableAfter(backoff(3, 10, 1_000)));
        broker.publish(NOTES, "m");

        time.advanceMillis(29);
        time.assertLag(NOTES, 1);
        time.advanceMillis(1);
        time.assertLag(NOTES, 0);
        broker.advance(Duration.ofMinutes(5));

        assertThat(time.notes).containsExactly("m#1@0", "m#2@10", "m#3@30", "m#4@60030", "m#5@180030");
    }

    @Test
    void aRestartKeepsTheCountAndTheTime() {
        RetryPolicy policy = backoff(3, 3_600_000, 3_600_000).durable();
        Subscription first = failAlways(policy);
        broker.publish(NOTES, "m");
        broker.advance(Duration.ofMinutes(90));

        first.close();
        broker.advance(Duration.ofMinutes(10));
        failAlways(policy);
        broker.advance(Duration.ofHours(1));

        assertThat(time.notes).containsExactly("m#1@0", "m#2@3600000", "m#3@7200000");
        assertThat(time.deadPayloads()).containsExactly("m");
    }

    @Test
    void aWaitingRetryStillComesOnceThePolicyIsNoLongerDurable() {
        Subscription first = failAlways(backoff(3, 60_000, 60_000).durable());
        broker.publish(NOTES, "m");
        broker.drain();
        first.close();

        broker.subscribe(NOTES, "g", time::noteAttempt);
        broker.advance(Duration.ofMinutes(2));

        assertThat(time.notes).containsExactly("m#1@0", "m#2@60000");
    }

    @Test
    void aPermanentFailureEndsTheRetriesAtOnce() {
        broker.subscribe(
                NOTES, SubscribeOptions.group("g").retry(RetryPolicy.defaults().durable()), message -> {
                    time.noteAttempt(message);
                    throw message.attempt() == 1
                            ? new IOException("For now.")
                            : new PermanentFailureException("For good.");
                });
        broker.publish(NOTES, "m");

        broker.advance(Duration.ofMinutes(1));

        assertThat(time.notes).containsExactly("m#1@0", "m#2@1000");
        assertThat(time.deadPayloads()).containsExactly("m");
    }

    @Test
    void aRetriedMessageThatIsForwardedStartsAfreshThere() {
        Topic<String> next = Topic.text("next");
        broker.subscribe(next, "g", time::noteAttempt);
        broker.subscribe(
                NOTES, SubscribeOptions.group("g").retry(RetryPolicy.defaults().durable()), message -> {
                    if (message.attempt() < 3) {
                        throw new IOException("Not yet.");
                    }
                    broker.forward(message.encoded().to(next));
                });
        broker.publish(NOTES, "m");

        broker.advance(Duration.ofMinutes(1));

        assertThat(time.notes).containsExactly("m#1@3000");
    }
}

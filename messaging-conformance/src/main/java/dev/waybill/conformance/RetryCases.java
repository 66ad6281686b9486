package dev.waybill.conformance;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.DeadLetter;
import dev.waybill.HandlerTimeoutException;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.PermanentFailureException;
import dev.waybill.Receipt;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** Promise 6, first half: failure is bounded, and only the failing key waits. */
interface RetryCases {
    /** That many attempts with next to no wait. */
    static RetryPolicy quickly(int attempts) {
        return RetryPolicy.attempts(attempts).backoff(Duration.ofMillis(1), Duration.ofMillis(5));
    }

    /** A wait that outlasts any case. */
    static RetryPolicy muchLater() {
        return RetryPolicy.attempts(2)
                .backoff(Duration.ofHours(1), Duration.ofHours(1))
                .withoutJitter();
    }

    @Test
    default void attemptsAndGapsFollowThePolicyAndThenTheKeyGoesOn(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<String> topic = rig.textTopic().keyedBy(text -> "k");
        RetryPolicy policy = RetryPolicy.attempts(5)
                .backoff(Duration.ofMillis(100), Duration.ofMillis(400))
                .withoutJitter();
        List<Long> times = new CopyOnWriteArrayList<>();
        Inbox<String> inbox = new Inbox<>(rig);
        broker.subscribe(topic, SubscribeOptions.group(rig.name("group")).retry(policy), message -> {
            inbox.handle(message);
            if (message.payload().equals("bad")) {
                times.add(System.nanoTime());
                throw new IOException("Always.");
            }
        });

        Receipt bad = broker.publish(topic, "bad");
        broker.publish(topic, "next");
        inbox.awaitPayload("next");

        assertThat(inbox.messages()).extracting(Message::attempt).containsExactly(1, 2, 3, 4, 5, 1);
        assertThat(inbox.messages().subList(0, 5)).extracting(Message::id).containsOnly(bad.id());
        assertThat(rig.heard(broker).deadLetters).extracting(Message::id).containsExactly(bad.id());
        List<Duration> delays = List.copyOf(rig.heard(broker).retryDelays);
        assertThat(delays).extracting(Duration::toMillis).containsExactly(100L, 200L, 400L, 400L);
        for (int i = 0; i < delays.size(); i++) {
            assertThat(Duration.ofNanos(times.get(i + 1) - times.get(i))).isGreaterThanOrEqualTo(delays.get(i));
        }
    }

    @Test
    default void byDefaultAFailureIsRetriedWithinASecond(Rig rig) {
        MessageBroker broker = rig.connect();
        Feed feed = rig.feed();
        Group group = rig.group(feed);
        group.join(broker, message -> {
            if (message.attempt() == 1) {
                throw new StackOverflowError("An Error is a failure like any other.");
            }
        });

        feed.publish(broker, 10, 1);

        group.awaitAll().assertFaultless();
        assertThat(rig.heard(broker).retryDelays)
                .hasSize(10)
                .allSatisfy(delay -> assertThat(delay).isBetween(Duration.ZERO, Duration.ofSeconds(1)));
        assertThat(Set.copyOf(rig.heard(broker).retryDelays))
                .as("jittered waits")
                .hasSizeGreaterThan(1);
    }

    @Test
    default void backoffHoldsOnlyItsKeyAndNoWorker(Rig rig) {
        MessageBroker broker = rig.connect();
        Feed feed = new Feed(rig, rig.keyedTopic().partitions(1));
        Group group = rig.group(feed);
        group.join(broker, group.options().concurrency(1).retry(muchLater()), message -> {
            if (message.payload().key().equals("bad")) {
                throw new IOException("Always.");
            }
        });

        feed.publish(broker, "bad");
        feed.publish(broker, "bad");
        rig.await("the retry is scheduled", () -> !rig.heard(broker).retryDelays.isEmpty());
        feed.publish(broker, 1, 10);

        group.awaitHandled(new Item("k0", 9));
        assertThat(group.started()).containsOnlyOnce(new Item("bad", 0)).doesNotContain(new Item("bad", 1));
    }

    @Test
    default void waitingKeyThatDoesNotFillTheWindowHoldsUpNoOther(Rig rig) {
        MessageBroker broker = rig.connect();
        Feed feed = new Feed(rig, rig.keyedTopic().partitions(1));
        Group group = rig.group(feed).declare(broker);
        feed.publish(broker, Collections.nCopies(60, "bad"));
        feed.publish(broker, Collections.nCopies(100, "good"));
        Gate gate = rig.gate();
        group.join(broker, group.options().window(100, 1 << 20).retry(muchLater()), message -> {
            if (!message.payload().key().equals("good")) {
                throw new IOException("Always.");
            }
            gate.pass();
        });

        // The window fills up once, with the good key's help.
        gate.awaitArrivals(1);
        rig.tap(broker).intake(feed.topic()).awaitQuiet(rig);
        gate.open();
        feed.publish(broker, "good");

        group.awaitHandled(new Item("good", 100));
    }

    @Test
    default void whatCanNeverSucceedIsDeadLetteredAtOnce(Rig rig) {
        MessageBroker broker = rig.connect();
        String name = rig.name("topic");
        Topic<Item> topic = Topic.of(name, Item.class).validatedBy(item -> requireNonNull(item.key(), "no key"));
        String group = rig.name("group");
        broker.subscribe(topic, SubscribeOptions.group(group).retry(muchLater()), message -> {
            throw new IllegalStateException(new PermanentFailureException("No such account."));
        });
        List<String> bodies = List.of("{undecodable", "{\"key\":null,\"number\":1}", "{\"key\":\"k\",\"number\":1}");

        rig.connect().publishAll(Topic.text(name), bodies);

        Letters.awaitWritten(rig, broker, 3);
        List<DeadLetter> letters = Letters.read(broker.deadLetters(topic, group));
        assertThat(letters).extracting(Letters::text).containsExactlyInAnyOrderElementsOf(bodies);
        assertThat(letters).extracting(DeadLetter::attempts).containsOnly(1);
    }

    @Test
    default void foreverHoldsTheKeyEvenThroughPermanentFailures(Rig rig) {
        MessageBroker broker = rig.connect();
        Feed feed = rig.feed();
        Group group = rig.group(feed);
        RetryPolicy forever = RetryPolicy.forever().backoff(Duration.ofMillis(1), Duration.ofMillis(2));
        group.join(broker, group.options().retry(forever), message -> {
            if (message.payload().number() == 0 && message.attempt() < 25) {
                throw new PermanentFailureException("Not yet.");
            }
        });

        feed.publish(broker, 1, 3);

        group.awaitAll().assertFaultless();
        assertThat(rig.heard(broker).deadLetters).isEmpty();
    }

    @Test
    default void handlerTimeoutInterruptsAndTheKeyWaitsForTheRealEnd(Rig rig) {
        MessageBroker broker = rig.connect();
        Feed feed = rig.feed();
        Group group = rig.group(feed);
        Gate never = rig.gate();
        Gate cleanUp = rig.gate();
        SubscribeOptions options =
                group.options().handlerTimeout(Duration.ofMillis(300)).retry(quickly(10));
        group.join(broker, options, message -> {
            if (message.payload().equals(new Item("k0", 0)) && message.attempt() == 1) {
                try {
                    never.pass();
                } finally {
                    cleanUp.passRegardless();
                }
            }
        });

        feed.publish(broker, 1, 2);
        cleanUp.awaitArrivals(1);
        feed.publish(broker, "marker");
        group.awaitHandled(new Item("marker", 0));
        cleanUp.open();

        History history = group.awaitAll();
        History.assertNone(List.of(history.overlaps(), history.disorder()));
        assertThat(rig.heard(broker).errors).hasAtLeastOneElementOfType(HandlerTimeoutException.class);
    }
}

package dev.waybill.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.waybill.ConfigurationException;
import dev.waybill.DeadLetter;
import dev.waybill.Endpoint;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.PublishException;
import dev.waybill.PublishOptions;
import dev.waybill.RequestTimeoutException;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

@Timeout(60)
@ExtendWith(InMemoryBrokerExtension.class)
class InMemoryBrokerTest {
    record Order(String id, String customer, long cents) {}

    private static final Topic<Order> ORDERS = Topic.of("orders", Order.class).keyedBy(Order::customer);
    private static final Topic<String> NOTES = Topic.text("notes");
    private static final Endpoint<String, String> ECHO = Endpoint.of("echo", String.class, String.class);
    private static final Order ORDER = new Order("o-1", "c-7", 250);

    private final InMemoryBroker broker;
    private final List<String> seen = new CopyOnWriteArrayList<>();

    InMemoryBrokerTest(InMemoryBroker broker) {
        this.broker = broker;
    }

    @Test
    void aTestGetsOneBrokerWhereverItAsks(MessageBroker parameter) {
        assertThat(parameter).isSameAs(broker);
    }

    @Test
    void publishedNeedsNoSubscriberAndKeepsTheOrder() {
        List<Order> orders = IntStream.range(0, 50)
                .mapToObj(i -> new Order("o-" + i, "c-" + i, i))
                .toList();
        broker.publishAll(ORDERS, orders);

        assertThat(broker.published(ORDERS)).isEqualTo(orders);
        assertThat(broker.messages(ORDERS).get(3).key()).contains("c-3");
        assertThat(broker.published(NOTES)).isEmpty();
    }

    @Test
    void drainWaitsForEverythingThatHandlersSetOff() {
        Topic<Integer> countdown = Topic.of("countdown", Integer.class);
        AtomicInteger leaves = new AtomicInteger();
        broker.subscribe(countdown, "tree", message -> {
            if (message.payload() == 0) {
                leaves.incrementAndGet();
            } else {
                broker.publish(countdown, message.payload() - 1);
                var unused = broker.publishAsync(countdown, message.payload() - 1);
            }
        });

        for (int round = 1; round <= 300; round++) {
            broker.publish(countdown, 4);
            broker.drain();
            assertThat(leaves).hasValue(16 * round);
        }
    }

    @Test
    void drainWaitsForABacklogLargerThanTheWindow() {
        broker.publishAll(NOTES, Collections.nCopies(5_000, "note"));
        AtomicInteger handled = new AtomicInteger();
        broker.subscribe(NOTES, SubscribeOptions.group("g").window(2, 1 << 20), message -> handled.incrementAndGet());

        broker.drain();

        assertThat(handled).hasValue(5_000);
    }

    @Test
    void drainThrowsAHandlersAssertionOnce() {
        broker.subscribe(NOTES, "g", message -> assertThat(message.payload()).isEqualTo("expected"));
        broker.publish(NOTES, "other");

        assertThatThrownBy(broker::drain).isInstanceOf(AssertionError.class).hasMessageContaining("other");
        broker.drain();
    }

    @Test
    void closingThrowsAnAssertionThatNobodyDrainedFor() throws Exception {
        InMemoryBroker own = InMemoryBroker.create();
        CountDownLatch reached = new CountDownLatch(1);
        own.subscribe(NOTES, "g", message -> {
            reached.countDown();
            throw new AssertionError("unseen");
        });
        own.publish(NOTES, "note");
        reached.await();

        assertThatThrownBy(own::close).isInstanceOf(AssertionError.class).hasMessage("unseen");
    }

    @Test
    void advanceMovesThroughBackoffsExactly() {
        Instant start = broker.now();
        RetryPolicy policy = RetryPolicy.attempts(4).backoff(Duration.ofSeconds(1), Duration.ofSeconds(3));
        broker.subscribe(ORDERS, SubscribeOptions.group("billing").retry(policy), message -> {
            seen.add(message.attempt() + "@"
                    + Duration.between(start, broker.now()).toMillis());
            throw new IOException("down");
        });
        broker.publish(ORDERS, ORDER);

        broker.advance(Duration.ofMillis(999));
        assertThat(seen).containsExactly("1@0");
        broker.advance(Duration.ofMinutes(1));

        assertThat(seen).containsExactly("1@0", "2@1000", "3@3000", "4@6000");
        assertThat(broker.deadLetters(ORDERS, "billing").peek(5))
                .singleElement()
                .satisfies(letter -> {
                    assertThat(letter.time()).isEqualTo(start.plusSeconds(6));
                    assertThat(letter.attempts()).isEqualTo(4);
                });
        assertThat(broker.now()).isEqualTo(start.plusMillis(60_999));
    }

    @Test
    void theDefaultPolicyMakesTenAttemptsWithinThreeMinutes() {
        broker.subscribe(NOTES, "g", message -> {
            seen.add("attempt");
            throw new IllegalStateException("down");
        });
        broker.publish(NOTES, "note");

        broker.advance(Duration.ofSeconds(1 + 2 + 4 + 8 + 16 + 4 * 30));

        assertThat(seen).hasSize(10);
        assertThat(broker.deadLetters(NOTES, "g").count()).hasValue(1);
    }

    @Test
    void advanceTimesOutABlockedHandler() {
        broker.subscribe(
                NOTES,
                SubscribeOptions.group("g")
                        .handlerTimeout(Duration.ofMinutes(5))
                        .retry(RetryPolicy.attempts(1)),
                message -> new CountDownLatch(1).await());
        broker.publish(NOTES, "note");

        broker.advance(Duration.ofHours(1));

        assertThat(broker.deadLetters(NOTES, "g").peek(5))
                .singleElement()
                .extracting(DeadLetter::reason)
                .asString()
                .contains("HandlerTimeoutException", "300 s");
    }

    @Test
    void aHandlerThatWaitsForAReplyIsIdleUntilTheClockMoves() {
        broker.subscribe(NOTES, "g", message -> {
            assertThatThrownBy(() -> broker.request(ECHO, "anyone?")).isInstanceOf(RequestTimeoutException.class);
            seen.add("timed out");
        });
        broker.publish(NOTES, "note");

        broker.drain();
        broker.advance(Duration.ofMillis(4_999));
        assertThat(seen).isEmpty();
        broker.advance(Duration.ofMillis(1));

        assertThat(seen).containsExactly("timed out");
    }

    @Test
    void theTestsOwnRequestMovesTheClockOnlyIfNothingAnswers() {
        Instant start = broker.now();
        try (Subscription responder = broker.respond(ECHO, Message::payload)) {
            assertThat(broker.request(ECHO, "hello")).isEqualTo("hello");
            assertThat(broker.now()).isEqualTo(start);
        }

        assertThatThrownBy(() -> broker.request(ECHO, "hello")).isInstanceOf(RequestTimeoutException.class);
        assertThat(broker.now()).isEqualTo(start.plusSeconds(5));
    }

    @Test
    void anInjectedFailureFailsOnePublishAndStoresNothing() {
        broker.failNextPublish(ORDERS);
        broker.publish(NOTES, "another topic");

        PublishException failure = catchThrowableOfType(
                PublishException.class,
                () -> broker.publish(ORDERS, ORDER, PublishOptions.defaults().id("first")));
        broker.publish(ORDERS, ORDER, PublishOptions.defaults().id("second"));

        assertThat(failure.messageId()).isEqualTo("first");
        assertThat(failure.isOutcomeUnknown()).isFalse();
        assertThat(broker.messages(ORDERS)).extracting(Message::id).containsExactly("second");
    }

    @Test
    void anInjectedDuplicateIsDeliveredTwiceAndPublishedOnce() {
        broker.subscribe(ORDERS, "billing", message -> seen.add(message.id()));
        broker.duplicateNextDelivery(ORDERS);

        String twice = broker.publish(ORDERS, ORDER).id();
        String once = broker.publish(ORDERS, ORDER).id();
        broker.drain();

        assertThat(seen).containsExactly(twice, twice, once);
        assertThat(broker.published(ORDERS)).hasSize(2);
    }

    @Test
    void aHandlerCannotDrain() {
        broker.subscribe(NOTES, "g", message -> {
            assertThatThrownBy(broker::drain).isInstanceOf(ConfigurationException.class);
            seen.add("refused");
        });
        broker.publish(NOTES, "note");
        broker.drain();

        assertThat(seen).containsExactly("refused");
    }
}

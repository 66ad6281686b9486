package dev.waybill.memory.engine;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.waybill.Deduplication;
import dev.waybill.DeduplicationStore;
import dev.waybill.IngressBehavior;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.Pull;
import dev.waybill.PullOptions;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import dev.waybill.Topics;
import dev.waybill.conformance.ForwardingTransport;
import dev.waybill.memory.InMemoryBroker;
import dev.waybill.spi.Catalog;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Collections;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Features that are each right alone, used together. */
@Timeout(60)
class CombinationTest {
    private static final Topic<String> NOTES = Topic.text("notes");
    private static final SubscribeOptions GROUP = SubscribeOptions.group("g");
    private static final IngressBehavior FORGIVING = (message, chain) -> {
        try {
            chain.proceed();
        } catch (Exception logged) {
            // And goes on, as many do.
        }
    };

    private final Timeline time = new Timeline();
    private final InMemoryBroker broker = time.broker;

    @AfterEach
    void close() {
        time.close();
    }

    @Test
    void aBehaviourThatCatchesEverythingCannotSettleWhatAPullHandsBack() {
        broker.publishAll(NOTES, Collections.nCopies(50, "n"));

        try (Pull<Message<String>> pull = broker.pull(NOTES, GROUP.behavior(FORGIVING), PullOptions.defaults())) {
            pull.next();
            broker.drain();
        }

        time.assertLag(NOTES, 50);
    }

    @Test
    void aBehaviourThatCatchesEverythingCannotSettleWhatWaitsForTheStore() {
        AtomicBoolean away = new AtomicBoolean(true);
        DeduplicationStore real = DeduplicationStore.inMemory(10);
        Deduplication once = Deduplication.over(key -> {
            if (away.get()) {
                throw new IOException("away");
            }
            return real.claim(key);
        });
        broker.subscribe(NOTES, GROUP.behavior(FORGIVING).behavior(once), time::noteAttempt);
        broker.publish(NOTES, "n");
        time.assertLag(NOTES, 1);

        away.set(false);
        time.advanceMillis(1_000);

        assertThat(time.notes).containsExactly("n#1@1000");
    }

    @Test
    void aBehaviourThatTriesAgainDoesNotMeetItsOwnClaim() {
        IngressBehavior twice = (message, chain) -> {
            try {
                chain.proceed();
            } catch (IOException first) {
                chain.proceed();
            }
        };
        Deduplication once = Deduplication.over(DeduplicationStore.inMemory(10));
        broker.subscribe(
                NOTES,
                GROUP.retry(RetryPolicy.attempts(1)).behavior(twice).behavior(once),
                time.failingIf(message -> true));

        broker.publish(NOTES, "n");
        broker.drain();

        assertThat(time.notes).containsExactly("n#1@0", "n#1@0");
        assertThat(time.deadPayloads()).containsExactly("n");
    }

    @Test
    void aKeyThatWaitsOnOneTopicGoesOnOnAnother() {
        Topic<String> orders = Topic.text("orders").keyedBy(text -> "c-7");
        Topic<String> refunds = Topic.text("refunds").keyedBy(text -> "c-7");
        broker.subscribe(
                Topics.of(orders, refunds),
                GROUP,
                time.failingIf(message -> message.topic().equals("orders")));

        broker.publish(orders, "o");
        broker.drain();
        broker.publish(refunds, "r");
        broker.drain();

        assertThat(time.notes).containsExactly("o#1@0", "r#1@0");
    }

    @Test
    void aClosedPullTakesBackWhatItHadPromised() {
        broker.publish(NOTES, "n");
        Pull<Message<String>> pull = broker.pull(NOTES, "g");
        assertThat(pull.hasNext()).isTrue();

        pull.close();

        assertThat(pull.hasNext()).isFalse();
    }

    @Test
    void aPullWhoseUnsettledMessagesFillTheWindowSaysSo() {
        Topic<String> big = Topic.text("big").partitions(1);
        broker.publishAll(big, Collections.nCopies(20, "x".repeat(1_000)));
        PullOptions explicit = PullOptions.defaults().settlingExplicitly().idleTimeout(Duration.ofSeconds(1));

        try (Pull<Message<String>> pull = broker.pull(big, GROUP.window(100, 4_000), explicit)) {
            assertThatThrownBy(() -> pull.forEachRemaining(message -> {})).hasMessageContaining("Call settle()");
        }
    }

    @Test
    void aTransactionalHandlerOutlivesTheDeletionOfItsOutput() throws Exception {
        Topic<String> out = Topic.text("out");
        String url = "memory://" + UUID.randomUUID();
        try (MessageBroker copier = MessageBroker.connect(url);
                MessageBroker operator = MessageBroker.connect(url)) {
            copier.publish(out, "first");
            copier.subscribeTransactional(NOTES, GROUP, (message, output) -> output.publish(out, message.payload()));
            operator.admin().deleteTopic("out");

            operator.publish(NOTES, "second");

            await().until(() -> operator.admin().lag("notes", "g").total().orElseThrow() == 0);
            try (Pull<Message<String>> pull = operator.pull(out, "g")) {
                assertThat(pull.next().payload()).isEqualTo("second");
            }
        }
    }

    @Test
    void aGroupThatABindingHidesIsNotTakenForTheBoundOne() {
        String url = "memory://" + UUID.randomUUID();
        try (MessageBroker old = MessageBroker.connect(url);
                MessageBroker rebound = MessageBroker.connect(url + "?bind.group.g=g-v2")) {
            old.admin().declare(NOTES, "g");
            rebound.subscribe(NOTES, "g", message -> {});

            assertThat(rebound.admin().groups("notes"))
                    .extracting(group -> group.name() + " " + group.state())
                    .containsExactly("g RUNNING");
            assertThatThrownBy(() -> rebound.admin().deleteGroup("notes", "g")).hasMessageContaining("is running");
        }
    }

    @Test
    void aDeletionThatTheBrokerRefusesLeavesTheDeadLetters() {
        try (InMemoryBroker strict = InMemoryBroker.create(builder -> builder.decorateTransport(NoDeleting::new))) {
            Subscription failing =
                    strict.subscribe(NOTES, GROUP.retry(RetryPolicy.attempts(1)), time.failingIf(message -> true));
            strict.publish(NOTES, "n");
            strict.drain();
            failing.close();

            assertThatThrownBy(() -> strict.admin().deleteTopic("notes")).hasMessage("Not this one.");
            assertThatThrownBy(() -> strict.admin().deleteGroup("notes", "g")).hasMessage("Not this one.");

            assertThat(strict.deadLetters(NOTES, "g").count()).hasValue(1);
        }
    }

    /** Refuses to delete the application's topics and groups. */
    private static final class NoDeleting extends ForwardingTransport {
        NoDeleting(Transport real) {
            super(real);
        }

        @Override
        public <C> Optional<C> unwrap(Class<C> type) {
            return super.unwrap(type)
                    .map(real -> type != Catalog.class
                            ? real
                            : type.cast(Proxy.newProxyInstance(
                                    type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                                        if (method.getName().startsWith("delete")
                                                && ((Destination) arguments[0]).kind() == Destination.Kind.TOPIC) {
                                            throw new TransportException(
                                                    TransportException.Fault.REFUSED, "Not this one.");
                                        }
                                        return method.invoke(real, arguments);
                                    })));
        }
    }

    @Test
    void aPatternFollowsATopicThatIsMadeAfreshWithOtherKeying() throws Exception {
        String url = "memory://" + UUID.randomUUID();
        BlockingQueue<String> seen = new LinkedBlockingQueue<>();
        try (MessageBroker reader = MessageBroker.connect(url);
                MessageBroker operator = MessageBroker.connect(url)) {
            operator.admin().declare(NOTES);
            reader.subscribe(
                    Topics.matching("notes", Topic::text),
                    SubscribeOptions.broadcast(),
                    message -> seen.add(message.payload()));

            operator.admin().deleteTopic("notes");
            operator.publish(NOTES.keyedBy(text -> "k"), "keyed");

            assertThat(seen.poll(30, SECONDS)).isEqualTo("keyed");
        }
    }
}

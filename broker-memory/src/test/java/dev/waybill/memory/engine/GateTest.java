package dev.waybill.memory.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.waybill.BrokerBuilder;
import dev.waybill.ChainGateTimeoutException;
import dev.waybill.ConfigurationException;
import dev.waybill.IngressBehavior;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingObserver;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class GateTest {
    private static final Topic<String> NOTES = Topic.text("notes");

    private final String url = "memory://" + UUID.randomUUID();
    private final List<String> log = new CopyOnWriteArrayList<>();
    private final List<Throwable> errors = new CopyOnWriteArrayList<>();

    private BrokerBuilder builder() {
        return MessageBroker.builder().url(url).observer(new MessagingObserver() {
            @Override
            public void onDispatchError(Message<?> message, Throwable error) {
                errors.add(error);
            }
        });
    }

    /** A factory that starts a delivery while the chain is still being built. */
    private Function<MessageBroker, IngressBehavior> early(Runnable meanwhile) {
        return broker -> {
            broker.subscribe(
                    NOTES,
                    SubscribeOptions.group("g").retry(RetryPolicy.attempts(1)),
                    message -> log.add("handler, attempt " + message.attempt()));
            broker.publish(NOTES, "note");
            meanwhile.run();
            return named("first");
        };
    }

    private IngressBehavior named(String name) {
        return (message, chain) -> {
            log.add(name);
            chain.proceed();
        };
    }

    private static void awaitDeliveryAtTheGate() {
        await().until(() -> Runtime.version().feature() >= 21 // Virtual threads cannot be listed.
                || Thread.getAllStackTraces().values().stream()
                        .flatMap(Stream::of)
                        .anyMatch(frame -> frame.getClassName().endsWith("runtime.Gate")));
    }

    @Test
    void aDeliveryThatTimesOutAtTheGateIsReportedKeptAndLaterPassesTheWholeChain() {
        BrokerBuilder builder = builder()
                .chainReadyTimeout(Duration.ofMillis(20))
                .ingressFactory(early(() -> await().until(() -> errors.size() >= 2)))
                .ingress(named("second"));

        try (MessageBroker broker = builder.build()) {
            await().until(() -> log.size() == 3);

            assertThat(log).containsExactly("first", "second", "handler, attempt 1");
            assertThat(errors).hasOnlyElementsOfType(ChainGateTimeoutException.class);
            assertThat(broker.deadLetters(NOTES, "g").count()).hasValue(0);
        }
    }

    @Test
    void zeroWaitsForEverAlsoForSubscriptionFactories() {
        BrokerBuilder builder = builder()
                .chainReadyTimeout(Duration.ZERO)
                .ingressFactory(early(GateTest::awaitDeliveryAtTheGate))
                .subscriptionFactory(broker -> log.add("last factory"));

        try (MessageBroker broker = builder.build()) {
            await().until(() -> log.size() == 3);

            assertThat(log).containsExactly("last factory", "first", "handler, attempt 1");
            assertThat(errors).isEmpty();
        }
    }

    @Test
    void aFactoryThatThrowsClosesTheBrokerAndTheMessageIsKept() {
        AtomicReference<MessageBroker> failed = new AtomicReference<>();
        BrokerBuilder builder = builder()
                .ingressFactory(early(GateTest::awaitDeliveryAtTheGate))
                .subscriptionFactory(broker -> {
                    failed.set(broker);
                    throw new IllegalStateException("no database");
                });

        assertThatThrownBy(builder::build).hasMessage("no database");
        assertThat(failed.get().health().isUp()).isFalse();
        try (MessageBroker next =
                builder().subscribe(NOTES, "g", message -> log.add("successor")).build()) {
            await().until(() -> !log.isEmpty());
            assertThat(log).containsExactly("successor");
        }
    }

    @Test
    void anEgressFactoryCannotSendThroughItsOwnPartialChain() {
        BrokerBuilder builder = builder().egressFactory(broker -> {
            broker.publish(NOTES, "too soon");
            return (message, chain) -> chain.proceed(message);
        });

        assertThatThrownBy(builder::build)
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("egress factory");
    }
}

package dev.waybill.examples.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.waybill.BrokerBuilder;
import dev.waybill.DeadLetters;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.PermanentFailureException;
import dev.waybill.Subscription;
import dev.waybill.events.IntegrationEvents;
import dev.waybill.examples.demo.Contracts.OrderPlaced;
import dev.waybill.examples.demo.Journal.WrongOutcomeException;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class DemoTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final String url = "memory://" + UUID.randomUUID();

    @Test
    void tellsTheWholeStory() throws Exception {
        assertThat(run(builder(), PATIENCE))
                .containsSubsequence(
                        "3 x tea is EUR 12",
                        "upcast from v1",
                        "will be retried: the card gateway is busy",
                        "refunded o-3",
                        "the kettle has no price",
                        "charged o-4",
                        "The outcome is right");
    }

    @Test
    void runsAfterAnInterruptedRunLeftMessagesAndDeadLetters() throws Exception {
        try (MessageBroker earlier = builder().build()) {
            IntegrationEvents events = IntegrationEvents.over(earlier);
            OrderPlaced order = new OrderPlaced("o-1", "c-1", "tea", 7);
            try (Subscription failing = earlier.subscribe(Contracts.PLACED.topic(), Billing.GROUP, message -> {
                throw new PermanentFailureException("no price");
            })) {
                events.publish(Contracts.PLACED, order);
                DeadLetters dead = earlier.deadLetters(Contracts.PLACED.topic(), Billing.GROUP);
                await().atMost(PATIENCE).until(() -> dead.count().orElseThrow() == 1);
            }
            events.publish(Contracts.PLACED, order);

            assertThat(run(builder(), PATIENCE))
                    .contains("skipped a message from another run", "discards 1 left", "The outcome is right");
        }
    }

    @Test
    void failsIfAnEventIsHandledTwice() {
        BrokerBuilder repeating = builder().ingress((message, chain) -> {
            chain.proceed();
            if (isFrom("c-4", message)) {
                chain.proceed();
            }
        });
        assertThatThrownBy(() -> run(repeating, PATIENCE))
                .isInstanceOf(WrongOutcomeException.class)
                .hasMessageContaining("but got \"charged o-4");
    }

    @Test
    void failsIfAnEventIsLost() {
        BrokerBuilder losing = builder().ingress((message, chain) -> {});
        assertThatThrownBy(() -> run(losing, Duration.ofMillis(200)))
                .isInstanceOf(WrongOutcomeException.class)
                .hasMessageContaining("but got \"nothing");
    }

    private static boolean isFrom(String customer, Message<?> message) {
        return message.key().filter(customer::equals).isPresent();
    }

    private BrokerBuilder builder() {
        return MessageBroker.builder().url(url);
    }

    private static String run(BrokerBuilder builder, Duration patience) throws InterruptedException {
        ByteArrayOutputStream account = new ByteArrayOutputStream();
        Demo.run(builder, new PrintStream(account, true, UTF_8), patience);
        return account.toString(UTF_8);
    }
}

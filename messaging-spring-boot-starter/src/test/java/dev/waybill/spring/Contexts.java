package dev.waybill.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.DeadLetter;
import dev.waybill.DeadLetters;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingException;
import dev.waybill.Topic;
import dev.waybill.events.EventType;
import dev.waybill.events.IntegrationEvents;
import dev.waybill.spi.Causes;
import dev.waybill.spring.autoconfigure.WaybillAutoConfiguration;
import dev.waybill.spring.autoconfigure.WaybillJdbcAutoConfiguration;
import dev.waybill.spring.autoconfigure.WaybillObservabilityAutoConfiguration;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Positive;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.context.PropertyPlaceholderAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

/** Small contexts over the memory broker, and what their tests share. */
final class Contexts {
    static final Topic<Sale> SALES = Topic.of("sales", Sale.class).keyedBy(Sale::customer);
    static final EventType<Placed> PLACED =
            EventType.of("order.placed", 1, Placed.class).on("orders").keyedBy(Placed::id);
    static final EventType<Cancelled> CANCELLED =
            EventType.of("order.cancelled", 1, Cancelled.class).on("orders").keyedBy(Cancelled::id);
    static final Sale SALE = new Sale("c-1", 5);

    record Sale(String customer, @Positive int cents) {}

    sealed interface OrderEvent {}

    record Placed(@NotBlank String id) implements OrderEvent {}

    record Cancelled(String id) implements OrderEvent {}

    /** A bean that notes what it gets. A proxy has no fields of its own, so they are read through a method. */
    static class Noting {
        private final List<Object> seen = new CopyOnWriteArrayList<>();

        List<Object> seen() {
            return seen;
        }
    }

    private Contexts() {}

    static ApplicationContextRunner bare(Class<?>... autoConfigurations) {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        PropertyPlaceholderAutoConfiguration.class,
                        WaybillAutoConfiguration.class,
                        WaybillObservabilityAutoConfiguration.class,
                        WaybillJdbcAutoConfiguration.class))
                .withConfiguration(AutoConfigurations.of(autoConfigurations));
    }

    static ApplicationContextRunner shop(Class<?>... autoConfigurations) {
        return bare(autoConfigurations).withPropertyValues("waybill.url=memory://", "spring.application.name=shop");
    }

    static ApplicationContextRunner withContracts(Class<?>... autoConfigurations) {
        return shop(autoConfigurations)
                .withBean("sales", Topic.class, () -> SALES)
                .withBean("placed", EventType.class, () -> PLACED)
                .withBean("cancelled", EventType.class, () -> CANCELLED);
    }

    static MessageBroker broker(ApplicationContext context) {
        return context.getBean(MessageBroker.class);
    }

    static IntegrationEvents events(ApplicationContext context) {
        return context.getBean(IntegrationEvents.class);
    }

    static void eventually(org.awaitility.core.ThrowingRunnable assertion) {
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofSeconds(60))
                .untilAsserted(assertion);
    }

    static void expect(ApplicationContext context, Object... seen) {
        eventually(() -> assertThat(context.getBean(Noting.class).seen()).containsExactly(seen));
    }

    static DeadLetter awaitDeadLetter(ApplicationContext context, String topic) {
        DeadLetters letters = broker(context).deadLetters(topic, "shop");
        eventually(() -> assertThat(letters.count()).hasValue(1));
        return letters.peek(1).get(0);
    }

    /** The message of the Waybill error that stopped a context. */
    static String refusal(org.springframework.boot.test.context.assertj.AssertableApplicationContext context) {
        assertThat(context).hasFailed();
        return Causes.of(context.getStartupFailure())
                .filter(MessagingException.class::isInstance)
                .findFirst()
                .orElseThrow(() -> new AssertionError(context.getStartupFailure()))
                .getMessage();
    }
}

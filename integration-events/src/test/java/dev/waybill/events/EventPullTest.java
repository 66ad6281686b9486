package dev.waybill.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.ConfigurationException;
import dev.waybill.PermanentFailureException;
import dev.waybill.Pull;
import dev.waybill.PullOptions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class EventPullTest extends Shop {
    private static final Cancelled CANCELLATION = new Cancelled("o-1", "c-7");
    private static final PullOptions DEFAULTS = PullOptions.defaults();

    @Test
    void givesSeveralTypesFromSeveralTopicsAndParsesEachOnce() {
        AtomicInteger parses = new AtomicInteger();
        EventType<Placed> counted = PLACED.parsedBy(order -> {
            parses.incrementAndGet();
            return order;
        });
        events.publish(PLACED, ORDER);
        events.publish(CANCELLED, CANCELLATION);
        events.publish(NOTED, "hello");

        try (Pull<IntegrationEvent<Object>> pull =
                events.group(BILLING).pull(List.of(counted, CANCELLED, NOTED), DEFAULTS)) {
            pull.stream().limit(3).forEach(handled::add);
        }
        assertThat(payloads()).containsSubsequence(ORDER, CANCELLATION).contains("hello");
        assertThat(parses).hasValue(1);
        assertThat(lag()).isZero();
    }

    @Test
    void whatIsRejectedOrIgnoredTakesNoRoomFromTheCaller() {
        events.publish(CANCELLED, CANCELLATION);
        broker.publish(PLACED.topic(), ORDER);
        events.publish(PLACED, ORDER);

        try (Pull<IntegrationEvent<Placed>> pull = events.group(BILLING)
                .ignoringOtherTypes()
                .pull(List.of(PLACED), DEFAULTS.highWaterMark(1).settlingExplicitly())) {
            assertThat(pull.next().payload()).isEqualTo(ORDER);
            pull.settle();
        }
        assertThat(givenUp).singleElement().isInstanceOf(IntegrationEventRejectedException.class);
        assertThat(lag()).isZero();
    }

    @Test
    void anEventCanBeFailedAndLeavingEarlyHandsTheLastOneBack() {
        events.publish(PLACED, ORDER);
        events.publish(CANCELLED, CANCELLATION);

        try (Pull<IntegrationEvent<Object>> pull = events.group(BILLING).pull(List.of(PLACED, CANCELLED), DEFAULTS)) {
            pull.fail(pull.next(), new PermanentFailureException("no price"));
            assertThat(pull.next().payload()).isEqualTo(CANCELLATION);
        }
        assertThat(givenUp).singleElement().isInstanceOf(PermanentFailureException.class);

        events.group(BILLING)
                .on(PLACED, handled::add)
                .on(CANCELLED, handled::add)
                .start();
        broker.drain();
        assertThat(payloads()).containsExactly(CANCELLATION);
    }

    @Test
    void pullsFromAPatternAndEndsWhenIdle() {
        events.publish(PLACED, ORDER);

        try (Pull<IntegrationEvent<Placed>> pull = events.group(BILLING)
                .matching("ord.*")
                .pull(List.of(PLACED), DEFAULTS.idleTimeout(Duration.ofSeconds(2)))) {
            pull.forEachRemaining(handled::add);
        }
        assertThat(payloads()).containsExactly(ORDER);
    }

    @Test
    void aPullAndAHandlerOfOtherTypesAreRivals() {
        try (Pull<IntegrationEvent<Object>> pull = events.group(BILLING).pull(List.of(PLACED, NOTED), DEFAULTS)) {
            assertThatThrownBy(events.group(BILLING).on(CANCELLED, handled::add)::start)
                    .hasMessageContaining("already handles");
        }
        events.group(BILLING).on(CANCELLED, handled::add).start();
        assertThatThrownBy(() -> events.group(BILLING).pull(List.of(PLACED), DEFAULTS))
                .hasMessageContaining("already handles");
        assertThatThrownBy(() -> events.group("g").on(NOTED, handled::add).pull(List.of(PLACED), DEFAULTS))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("no handlers");
    }

    private long lag() {
        return broker.admin().lag("orders", "billing").total().orElseThrow();
    }
}

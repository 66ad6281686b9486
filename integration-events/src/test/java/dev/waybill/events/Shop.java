package dev.waybill.events;

import dev.waybill.Message;
import dev.waybill.MessagingObserver;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.memory.InMemoryBroker;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;

/** Three versions of a contract, and a broker to try them on. */
abstract class Shop {
    record PlacedV1(String id) {}

    record PlacedV2(String id, String customer) {}

    record Placed(String id, String customer, String currency) {}

    record Cancelled(String id, String customer) {}

    static final Placed ORDER = new Placed("o-1", "c-7", "EUR");

    static final EventType<Placed> PLACED =
            EventType.of("order.placed", 3, Placed.class).on("orders").keyedBy(Placed::customer);
    static final EventType<Cancelled> CANCELLED =
            EventType.of("order.cancelled", 1, Cancelled.class).on("orders").keyedBy(Cancelled::customer);
    static final EventType<String> NOTED =
            EventType.of("noted", 1, String.class).on("notes");

    static final SubscribeOptions BILLING = SubscribeOptions.group("billing").retry(RetryPolicy.attempts(3));

    final List<IntegrationEvent<?>> handled = new CopyOnWriteArrayList<>();
    final List<Throwable> givenUp = new CopyOnWriteArrayList<>();

    final InMemoryBroker broker =
            InMemoryBroker.create(builder -> builder.name("shop").observer(new MessagingObserver() {
                @Override
                public void onDeadLetter(Message<?> message, Throwable error) {
                    givenUp.add(error);
                }
            }));
    final IntegrationEvents events = IntegrationEvents.over(broker);

    @AfterEach
    void closeBroker() {
        broker.close();
    }

    /** Runs everything, through all of its retries. */
    void settle() {
        broker.drain();
        broker.advance(Duration.ofMinutes(5));
        broker.drain();
    }

    List<Object> payloads() {
        return handled.stream().<Object>map(IntegrationEvent::payload).toList();
    }
}

package dev.waybill.examples.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.events.EventSubscription;
import dev.waybill.events.EventType;
import dev.waybill.events.IntegrationEvents;
import dev.waybill.memory.InMemoryBroker;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class EventsPageTest {
    record OrderPlacedV1(String id, String customer) {}

    record OrderPlacedV2(String id, String customer, String currency) {}

    record OrderPlaced(String id, String customer, String currency, boolean gift) {}

    record OrderCancelled(String id, String customer) {}

    private final List<Object> seen = new CopyOnWriteArrayList<>();

    @Test
    void publishesAndHandles() {
        try (InMemoryBroker broker = InMemoryBroker.create()) {
            // snippet: events-basics
            EventType<OrderPlaced> placed = EventType.of("order.placed", 3, OrderPlaced.class)
                    .on("orders")
                    .keyedBy(OrderPlaced::customer);
            EventType<OrderCancelled> cancelled = EventType.of("order.cancelled", 1, OrderCancelled.class)
                    .on("orders")
                    .keyedBy(OrderCancelled::customer);

            IntegrationEvents events = IntegrationEvents.over(broker);
            EventSubscription billing = events.group("billing")
                    .on(placed, event -> bill(event.payload()))
                    .on(cancelled, event -> refund(event.payload()))
                    .start();

            events.publish(placed, new OrderPlaced("o-1", "c-7", "EUR", false));
            events.publish(cancelled, new OrderCancelled("o-1", "c-7"));
            // end snippet
            broker.drain();
            billing.close();
        }
        assertThat(seen).containsExactly(new OrderPlaced("o-1", "c-7", "EUR", false), new OrderCancelled("o-1", "c-7"));
    }

    @Test
    void upcasts() {
        // snippet: events-upcasting
        EventType<OrderPlaced> placed = EventType.of("order.placed", 3, OrderPlaced.class)
                .on("orders")
                .upcasting(1, OrderPlacedV1.class, v1 -> new OrderPlacedV2(v1.id(), v1.customer(), "EUR"))
                .upcasting(2, OrderPlacedV2.class, v2 -> new OrderPlaced(v2.id(), v2.customer(), v2.currency(), false));
        // end snippet
        try (InMemoryBroker broker = InMemoryBroker.create()) {
            IntegrationEvents events = IntegrationEvents.over(broker);
            events.group("billing").on(placed, event -> bill(event.payload())).start();
            events.publish(
                    EventType.of("order.placed", 1, OrderPlacedV1.class).on("orders"), new OrderPlacedV1("o-1", "c-7"));
            broker.drain();
        }
        assertThat(seen).containsExactly(new OrderPlaced("o-1", "c-7", "EUR", false));
    }

    private void bill(OrderPlaced order) {
        seen.add(order);
    }

    private void refund(OrderCancelled order) {
        seen.add(order);
    }
}

package dev.waybill.examples.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Batching;
import dev.waybill.Pull;
import dev.waybill.PullOptions;
import dev.waybill.events.EventBridge;
import dev.waybill.events.EventSubscription;
import dev.waybill.events.EventType;
import dev.waybill.events.IntegrationEvent;
import dev.waybill.events.IntegrationEvents;
import dev.waybill.memory.InMemoryBroker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class EventsPageTest {
    record OrderPlacedV1(String id, String customer) {}

    record OrderPlacedV2(String id, String customer, String currency) {}

    record OrderPlaced(String id, String customer, String currency, boolean gift) {}

    record OrderCancelled(String id, String customer) {}

    record Checkout(String order, String customer) {}

    private static final OrderPlaced ORDER = new OrderPlaced("o-1", "c-7", "EUR", false);
    private static final OrderCancelled CANCELLATION = new OrderCancelled("o-1", "c-7");

    private final EventType<OrderPlaced> placed =
            EventType.of("order.placed", 3, OrderPlaced.class).on("orders").keyedBy(OrderPlaced::customer);
    private final EventType<OrderCancelled> cancelled = EventType.of("order.cancelled", 1, OrderCancelled.class)
            .on("orders")
            .keyedBy(OrderCancelled::customer);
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

    @Test
    void handlesBatches() {
        try (InMemoryBroker broker = InMemoryBroker.create()) {
            IntegrationEvents events = IntegrationEvents.over(broker);
            // snippet: events-batches
            events.group("reporting")
                    .batching(new Batching(200, Duration.ofMillis(100)))
                    .onBatch(List.of(placed, cancelled), batch -> project(batch.payloads()))
                    .start();
            // end snippet
            events.publish(placed, ORDER);
            events.publish(cancelled, CANCELLATION);
            broker.advance(Duration.ofSeconds(1));
        }
        assertThat(seen).containsExactly(ORDER, CANCELLATION);
    }

    @Test
    void publishesInATransactionAndPulls() {
        try (InMemoryBroker broker = InMemoryBroker.create()) {
            IntegrationEvents events = IntegrationEvents.over(broker);
            // snippet: events-transaction
            broker.transaction(transaction -> {
                events.publish(transaction, cancelled, new OrderCancelled("o-1", "c-7"));
                events.publish(transaction, placed, new OrderPlaced("o-2", "c-7", "EUR", false));
            });
            // end snippet
            // snippet: events-pull
            PullOptions untilIdle = PullOptions.defaults().idleTimeout(Duration.ofSeconds(2));
            try (Pull<IntegrationEvent<OrderPlaced>> orders =
                    events.group("export").ignoringOtherTypes().pull(List.of(placed), untilIdle)) {
                orders.forEachRemaining(event -> bill(event.payload()));
            }
            // end snippet
        }
        assertThat(seen).containsExactly(new OrderPlaced("o-2", "c-7", "EUR", false));
    }

    @Test
    void bridges() {
        List<Consumer<Object>> listeners = new ArrayList<>();
        try (InMemoryBroker broker = InMemoryBroker.create()) {
            IntegrationEvents events = IntegrationEvents.over(broker);
            events.group("billing")
                    .on(placed, event -> bill(event.payload()))
                    .on(cancelled, event -> refund(event.payload()))
                    .start();
            // snippet: events-bridge
            EventBridge bridge = events.bridge()
                    .forwarding(cancelled)
                    .forwarding(Checkout.class, placed, c -> new OrderPlaced(c.order(), c.customer(), "EUR", false))
                    .start((event, failure) -> keepForLater(event, failure));

            listeners.add(bridge); // A Consumer<Object>. For a Flow.Publisher: bridge.follow(bus).
            // end snippet
            List.of(new Checkout("o-1", "c-7"), "not chosen", CANCELLATION).forEach(listeners.get(0));
            bridge.close();
            broker.drain();
        }
        assertThat(seen).containsExactly(ORDER, CANCELLATION);
    }

    private void project(List<?> payloads) {
        seen.addAll(payloads);
    }

    private void keepForLater(Object event, Throwable failure) {
        seen.add(List.of(event, failure));
    }

    private void bill(OrderPlaced order) {
        seen.add(order);
    }

    private void refund(OrderCancelled order) {
        seen.add(order);
    }
}

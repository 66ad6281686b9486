package dev.waybill.examples.demo;

import dev.waybill.Endpoint;
import dev.waybill.events.EventType;

/** What the services agree on. */
final class Contracts {
    record OrderPlacedV1(String id, String customer, String item) {}

    record OrderPlaced(String id, String customer, String item, int quantity) {}

    record OrderCancelled(String id, String customer) {}

    record PriceRequest(String item, int quantity) {}

    record Price(int euros) {}

    /** What an old till still publishes: it sells one item at a time. */
    static final EventType<OrderPlacedV1> PLACED_V1 = EventType.of("order.placed", 1, OrderPlacedV1.class)
            .on("demo.orders")
            .keyedBy(OrderPlacedV1::customer);

    static final EventType<OrderPlaced> PLACED = EventType.of("order.placed", 2, OrderPlaced.class)
            .on("demo.orders")
            .keyedBy(OrderPlaced::customer)
            .upcasting(1, OrderPlacedV1.class, v1 -> new OrderPlaced(v1.id(), v1.customer(), v1.item(), 1));

    static final EventType<OrderCancelled> CANCELLED = EventType.of("order.cancelled", 1, OrderCancelled.class)
            .on("demo.orders")
            .keyedBy(OrderCancelled::customer);

    static final Endpoint<PriceRequest, Price> PRICES = Endpoint.of("demo.prices", PriceRequest.class, Price.class);

    private Contracts() {}
}

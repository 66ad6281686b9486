package com.example.stock;

import dev.waybill.MessageBroker;
import dev.waybill.events.EventType;
import dev.waybill.events.IntegrationEvents;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Counts what has been ordered of each article. It connects to {@code WAYBILL_URL}, and runs until it is stopped. */
public final class Stock {
    /** Only the fields that this service reads. */
    record OrderPlaced(String sku, int quantity) {}

    private static final EventType<OrderPlaced> PLACED =
            EventType.of("order.placed", 1, OrderPlaced.class).on("orders").keyed();

    private Stock() {}

    public static void main(String[] args) throws InterruptedException {
        Map<String, Integer> ordered = new ConcurrentHashMap<>();
        MessageBroker broker = MessageBroker.builder().name("stock").build();
        broker.closeOnShutdown();

        IntegrationEvents.over(broker)
                .group("stock")
                .on(PLACED, event -> {
                    OrderPlaced order = event.payload();
                    int total = ordered.merge(order.sku(), order.quantity(), Integer::sum);
                    System.out.println(total + " of " + order.sku() + " ordered so far");
                })
                .start();

        System.out.println("Counting orders on " + broker.brokerName());
        broker.awaitClosed();
    }
}

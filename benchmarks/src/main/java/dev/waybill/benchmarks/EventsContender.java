package dev.waybill.benchmarks;

import dev.waybill.events.EventType;
import dev.waybill.events.IntegrationEvents;

/** The same orders as integration events. */
final class EventsContender extends ApiContender {
    private final IntegrationEvents events = IntegrationEvents.over(broker);

    EventsContender(String url) {
        super(url);
    }

    static EventType<Order> type(Load load) {
        EventType<Order> type = EventType.of("order.placed", 1, Order.class).on(load.topic());
        return load.keyed() ? type.keyedBy(Order::customer) : type;
    }

    @Override
    public void publish(Load load) throws Exception {
        EventType<Order> type = type(load);
        publishEach(load, order -> events.publishAsync(type, order));
    }

    @Override
    public void publishOne(Load load, Order order) {
        events.publish(type(load), order);
    }

    @Override
    public void consume(Load load, Tally tally) throws Exception {
        try (var group = events.group(Load.GROUP)
                .on(type(load), event -> tally.accept(event.payload()))
                .start()) {
            tally.await();
        }
    }
}

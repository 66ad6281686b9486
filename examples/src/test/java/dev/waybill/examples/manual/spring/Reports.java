package dev.waybill.examples.manual.spring;

import dev.waybill.events.IntegrationEvent;
import dev.waybill.examples.manual.spring.Contracts.OrderCancelled;
import dev.waybill.spring.RespondTo;
import dev.waybill.spring.SubscribeTo;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.stereotype.Component;

@Component
class Reports {
    final List<Order> stored = new CopyOnWriteArrayList<>();
    final List<String> refunded = new CopyOnWriteArrayList<>();

    // snippet: spring-methods
    @SubscribeTo(group = "reports", batchSize = "${reports.batch:200}")
    void store(List<Order> orders) {
        stored.addAll(orders);
    }

    @SubscribeTo(options = "patient")
    void refund(IntegrationEvent<OrderCancelled> event) {
        refunded.add(event.payload().id());
    }

    @RespondTo("tax")
    long tax(Order order) {
        return order.cents() / 5;
    }
    // end snippet
}

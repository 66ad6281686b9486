package dev.waybill.examples.manual.spring;

import dev.waybill.MessageBroker;
import dev.waybill.Topic;
import dev.waybill.spring.SubscribeTo;
import org.springframework.stereotype.Component;

// snippet: spring-handler
@Component
class Billing {
    static final Topic<Invoice> INVOICES = Topic.of("invoices", Invoice.class);

    private final MessageBroker broker;

    Billing(MessageBroker broker) {
        this.broker = broker;
    }

    @SubscribeTo("orders")
    void bill(Order order) {
        broker.publish(INVOICES, new Invoice(order.id(), order.cents()));
    }
}
// end snippet

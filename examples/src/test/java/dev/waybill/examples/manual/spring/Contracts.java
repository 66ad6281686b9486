package dev.waybill.examples.manual.spring;

import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.events.EventType;
import dev.waybill.spring.Bridged;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration
class Contracts {
    record OrderCancelled(String id) {}

    // snippet: spring-contracts
    @Bean
    Topic<Order> orders() {
        return Topic.of("orders", Order.class).keyedBy(Order::customer);
    }

    @Bean
    EventType<OrderCancelled> cancelled() {
        return EventType.of("order.cancelled", 1, OrderCancelled.class).on("cancellations");
    }

    @Bean
    SubscribeOptions patient() {
        return SubscribeOptions.group("refunds").retry(RetryPolicy.forever());
    }
    // end snippet

    // snippet: spring-bridge
    @Bean
    Bridged<?, ?> cancellations(EventType<OrderCancelled> cancelled) {
        return Bridged.of(cancelled);
    }
    // end snippet
}

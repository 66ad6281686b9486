package dev.waybill.examples.manual.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Topic;
import dev.waybill.memory.InMemoryBroker;
import dev.waybill.spring.test.WithInMemoryBroker;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

// snippet: spring-test
@SpringBootTest
@WithInMemoryBroker
class BillingTest {
    @Autowired
    InMemoryBroker broker;

    @Autowired
    Topic<Order> orders;

    @Test
    void anOrderIsInvoiced() {
        broker.publish(orders, new Order("o-1", "c-7", 1250));
        broker.drain();

        assertThat(broker.published(Billing.INVOICES)).containsExactly(new Invoice("o-1", 1250));
    }
}
// end snippet

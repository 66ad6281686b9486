package dev.waybill.examples.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Topic;
import dev.waybill.memory.InMemoryBroker;
import dev.waybill.memory.InMemoryBrokerExtension;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

// snippet: unit-test
@ExtendWith(InMemoryBrokerExtension.class)
class BillingTest {
    private final Topic<String> orders = Topic.text("orders");
    private final Topic<String> invoices = Topic.text("invoices");

    @Test
    void anOrderIsInvoicedOnceTheBrokerIsBack(InMemoryBroker broker) {
        broker.subscribe(orders, "billing", order -> broker.publish(invoices, "for " + order.payload()));
        broker.failNextPublish(invoices);

        broker.publish(orders, "o-1");
        broker.drain();
        assertThat(broker.published(invoices)).isEmpty();

        broker.advance(Duration.ofSeconds(1)); // The first backoff.
        assertThat(broker.published(invoices)).containsExactly("for o-1");
    }
}
// end snippet

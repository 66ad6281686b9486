package dev.waybill.examples.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.MessageBroker;
import dev.waybill.Topic;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class ReadmeTest {
    private final List<Object> charged = new CopyOnWriteArrayList<>();

    private void charge(Object order) {
        charged.add(order);
    }

    @Test
    void theExampleChargesItsOrder() {
        String url = "memory://";
        // snippet: readme
        record Order(String id, String customer, long cents) {}
        Topic<Order> orders = Topic.of("orders", Order.class).keyedBy(Order::customer);

        MessageBroker broker = MessageBroker.connect(url); // "memory://", "kafka://host:9092", ...
        broker.subscribe(orders, "billing", message -> charge(message.payload()));
        broker.publish(orders, new Order("o-1", "c-7", 4_999)); // Returns once the broker has it.

        broker.closeOnShutdown(); // Lets running handlers finish on SIGTERM.
        // end snippet
        try (broker) {
            await().until(() -> !charged.isEmpty());
        }

        assertThat(charged).containsExactly(new Order("o-1", "c-7", 4_999));
    }
}

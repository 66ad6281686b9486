package dev.waybill.examples.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.MessageBroker;
import dev.waybill.Topic;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class ReadmeTest {
    private final List<Object> charged = new CopyOnWriteArrayList<>();

    private void charge(Object order) {
        charged.add(order);
    }

    private void service(String url) throws InterruptedException {
        // snippet: readme
        record Order(String id, String customer, long cents) {}
        Topic<Order> orders = Topic.of("orders", Order.class).keyedBy(Order::customer);

        try (MessageBroker broker = MessageBroker.connect(url)) { // "memory://", "kafka://host:9092", ...
            broker.subscribe(orders, "billing", message -> charge(message.payload()));
            broker.publish(orders, new Order("o-1", "c-7", 4_999)); // Returns once the broker has it.

            broker.closeOnShutdown(); // On SIGTERM, running handlers finish first.
            broker.awaitClosed();
        }
        // end snippet
    }

    @Test
    void theServiceChargesItsOrderAndKeepsRunning() {
        ExecutorService main = Executors.newSingleThreadExecutor();
        try {
            Future<?> running = main.submit(() -> {
                service("memory://");
                return null;
            });

            await().until(() -> !charged.isEmpty());
            assertThat(charged).singleElement().hasToString("Order[id=o-1, customer=c-7, cents=4999]");
            assertThat(running).isNotDone();
        } finally {
            main.shutdownNow();
        }
    }
}

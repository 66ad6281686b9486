package dev.waybill.examples.manual.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Endpoint;
import dev.waybill.examples.manual.spring.Contracts.OrderCancelled;
import dev.waybill.memory.InMemoryBroker;
import dev.waybill.spring.test.WithInMemoryBroker;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.ApplicationContext;

@SpringBootTest
@WithInMemoryBroker
class SpringPagesTest {
    @Test
    void batchesEventsAndRequestsReachTheirMethods(
            @Autowired InMemoryBroker broker, @Autowired ApplicationContext context, @Autowired Reports reports) {
        Order order = new Order("o-2", "c-7", 500);
        reports.stored.clear();
        broker.publish(context.getBean(Contracts.class).orders(), order);
        context.publishEvent(new OrderCancelled("o-2"));
        broker.advance(Duration.ofSeconds(1));

        assertThat(reports.stored).containsExactly(order);
        assertThat(reports.refunded).containsExactly("o-2");
        assertThat(broker.request(Endpoint.of("tax", Order.class, Long.class), order))
                .isEqualTo(100);
    }
}

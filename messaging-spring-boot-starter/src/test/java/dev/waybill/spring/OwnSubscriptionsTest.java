package dev.waybill.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.MessageBroker;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import dev.waybill.memory.InMemoryBroker;
import dev.waybill.spring.test.WithInMemoryBroker;
import org.junit.jupiter.api.RepeatedTest;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;

/** What an application subscribes in its own code cannot move to another broker, so each test gets a new context. */
@SpringJUnitConfig(OwnSubscriptionsTest.Echo.class)
@WithInMemoryBroker
class OwnSubscriptionsTest {
    @Configuration(proxyBeanMethods = false)
    static class Echo {
        @Bean
        Subscription echo(MessageBroker broker) {
            return broker.subscribe(
                    Topic.text("in"), "echo", message -> broker.publish(Topic.text("out"), message.payload()));
        }
    }

    @RepeatedTest(2)
    void theyStillRunOverAnEmptyBroker(@Autowired InMemoryBroker broker) {
        broker.publish(Topic.text("in"), "hello");
        broker.drain();
        assertThat(broker.published(Topic.text("out"))).containsExactly("hello");
    }
}

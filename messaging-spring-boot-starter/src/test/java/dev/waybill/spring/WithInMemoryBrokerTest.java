package dev.waybill.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.MessageBroker;
import dev.waybill.Topic;
import dev.waybill.memory.InMemoryBroker;
import dev.waybill.spring.test.InMemoryBrokers;
import dev.waybill.spring.test.WithInMemoryBroker;
import jakarta.annotation.PostConstruct;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.TestContextManager;

@SpringBootTest(
        properties = {
            "spring.application.name=shop",
            "waybill.url=kafka://",
            "waybill.brokers.audit.url=nats://",
            "waybill.provision=false"
        })
@WithInMemoryBroker
class WithInMemoryBrokerTest {
    static final Topic<String> WORK = Topic.text("work");
    static final Topic<String> DONE = Topic.text("done");
    static final Set<Shop> shops = ConcurrentHashMap.newKeySet();

    @SpringBootConfiguration(proxyBeanMethods = false)
    static class Shop {
        final AtomicInteger failures = new AtomicInteger();

        @Autowired
        MessageBroker broker;

        @Autowired
        @Qualifier("audit")
        MessageBroker audit;

        @PostConstruct
        void greet() {
            broker.publish(DONE, "started");
        }

        @SubscribeTo("work")
        void on(String text) {
            assertThat(text).isNotEqualTo("wrong");
            if (text.equals("bad")) {
                failures.incrementAndGet();
                throw new IllegalStateException();
            }
            broker.publish(DONE, text);
            audit.publish(DONE, "audited");
        }
    }

    private final InMemoryBroker broker;

    @Autowired
    InMemoryBrokers brokers;

    @Autowired
    Shop shop;

    WithInMemoryBrokerTest(@Autowired InMemoryBroker broker) {
        this.broker = broker;
    }

    @RepeatedTest(2)
    void eachTestHasEmptyBrokersInOneContext() {
        useAndLitter(broker);
    }

    @Test
    void anAssertionThatFailsInAHandlerFailsItsTest() throws Exception {
        TestContextManager manager = new TestContextManager(getClass());
        manager.getTestContext()
                .getApplicationContext()
                .getBean(InMemoryBrokers.class)
                .get("")
                .publish(WORK, "wrong");
        var method = getClass().getDeclaredMethod("anAssertionThatFailsInAHandlerFailsItsTest");
        assertThatThrownBy(() -> manager.afterTestMethod(this, method, null))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("wrong");
    }

    @Nested
    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    class WithOneInstance {
        @Autowired
        InMemoryBroker again;

        @RepeatedTest(2)
        void theFieldFollows() {
            useAndLitter(again);
        }
    }

    private void useAndLitter(InMemoryBroker memory) {
        shops.add(shop);
        assertThat(shops).hasSize(1);
        shop.failures.set(0);
        memory.publish(WORK, "good");
        memory.advance(Duration.ofHours(1));
        assertThat(memory.published(DONE)).containsExactly("good");
        assertThat(brokers.get("audit").published(DONE)).containsExactly("audited");
        assertThat(shop.failures).hasValue(0);

        memory.publish(WORK, "bad");
        memory.subscribe(WORK, "left-open", message -> {});
        memory.failNextPublish(WORK);
    }
}

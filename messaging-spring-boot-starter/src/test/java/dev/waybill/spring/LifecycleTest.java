package dev.waybill.spring;

import static dev.waybill.spring.Contexts.SALE;
import static dev.waybill.spring.Contexts.SALES;
import static dev.waybill.spring.Contexts.broker;
import static dev.waybill.spring.Contexts.eventually;
import static dev.waybill.spring.Contexts.expect;
import static dev.waybill.spring.Contexts.shop;
import static dev.waybill.spring.Contexts.withContracts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Endpoint;
import dev.waybill.MessageBroker;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import dev.waybill.spring.Contexts.Noting;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;

class LifecycleTest {
    private static final Topic<String> WORK = Topic.text("work");
    private static final Topic<String> RESULTS = Topic.text("results");

    static class Early extends Noting {
        @Autowired
        MessageBroker broker;

        @PostConstruct
        void publish() {
            broker.publish(WORK, "early");
        }

        @Bean
        SmartLifecycle webServer() {
            return new SmartLifecycle() {
                @Override
                public void start() {
                    seen().add("subscriptions: " + broker.subscriptions().size());
                }

                @Override
                public void stop() {}

                @Override
                public boolean isRunning() {
                    return false;
                }

                @Override
                public int getPhase() {
                    return DEFAULT_PHASE - 1024;
                }
            };
        }

        @SubscribeTo("work")
        void on(String text) {
            seen().add(text);
        }
    }

    @Test
    void aBeanPublishesAsItIsMadeAndHandlersWaitForTheContext() {
        shop().withUserConfiguration(Early.class).run(context -> expect(context, "subscriptions: 0", "early"));
    }

    static class Draining {
        final CountDownLatch running = new CountDownLatch(2);
        volatile boolean destroyed;

        @Autowired
        MessageBroker broker;

        @PostConstruct
        void subscribe() {
            broker.subscribe(WORK, "own", message -> on("own"));
        }

        @SubscribeTo("work")
        void on(String text) {
            running.countDown();
            eventually(() -> assertThat(broker.subscriptions())
                    .filteredOn(subscription -> !subscription.isResponder())
                    .allMatch(subscription -> subscription.status() == Subscription.Status.CLOSING));
            broker.publish(RESULTS, broker.request(Endpoint.of("state", String.class, String.class), text));
        }

        @RespondTo("state")
        String state(String text) {
            return text + (destroyed ? " too late" : " in time");
        }

        @PreDestroy
        void destroy() {
            destroyed = true;
            broker.publish(RESULTS, "goodbye");
        }
    }

    @Test
    void handlersDrainBeforeBeansCloseAndTheBrokerClosesLast() {
        try (MessageBroker outside = MessageBroker.connect("memory://draining")) {
            shop().withPropertyValues("waybill.url=memory://draining", "waybill.request-timeout=1m")
                    .withBean(Draining.class)
                    .run(context -> {
                        MessageBroker broker = broker(context);
                        outside.publish(WORK, "annotated");
                        context.getBean(Draining.class).running.await();
                        context.close();
                        assertThat(broker.health().isUp()).isFalse();
                    });
            assertThat(outside.admin().lag("work", "shop").total()).hasValue(0);
            List<String> results = new CopyOnWriteArrayList<>();
            outside.subscribe(RESULTS, "test", message -> results.add(message.payload()));
            eventually(
                    () -> assertThat(results).containsExactlyInAnyOrder("annotated in time", "own in time", "goodbye"));
        }
    }

    @Test
    void aPausedContextConsumesNothingAndCarriesOnWhenRestarted() {
        withContracts().withBean(SubscribeToTest.ByName.class).run(context -> {
            Subscription own = broker(context).subscribe(WORK, "own", message -> {});
            context.getSourceApplicationContext(ConfigurableApplicationContext.class)
                    .pause();
            assertThat(broker(context).subscriptions()).containsExactly(own);
            broker(context).publish(SALES, SALE);
            context.getSourceApplicationContext(ConfigurableApplicationContext.class)
                    .restart();
            expect(context, SALE);
        });
    }

    @Test
    void aChildContextUsesItsParentsBrokerAndLeavesItsSubscriptions() {
        shop().run(parent -> {
            Subscription own = broker(parent).subscribe(WORK, "own", message -> {});
            shop().withParent(parent)
                    .withBean(SubscribeToTest.ByName.class)
                    .run(child -> assertThat(broker(parent).subscriptions()).hasSize(2));
            assertThat(broker(parent).subscriptions()).containsExactly(own);
        });
    }

    @Test
    void onlyAnApplicationThatConsumesIsKeptAlive() {
        Set<Thread> before = keepers();
        var consumer = shop().withBean(SubscribeToTest.ByName.class);
        consumer.withPropertyValues("waybill.consume=false").run(context -> {
            assertThat(broker(context).subscriptions()).isEmpty();
            assertThat(keepers()).isSubsetOf(before);
        });
        consumer.run(context -> assertThat(keepers()).anyMatch(thread -> !before.contains(thread)));
        eventually(() -> assertThat(keepers()).isSubsetOf(before));
    }

    private static Set<Thread> keepers() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !thread.isDaemon() && thread.getName().startsWith("waybill"))
                .collect(Collectors.toSet());
    }
}

package dev.waybill.spring.test;

import dev.waybill.BrokerBuilder;
import dev.waybill.ConfigurationException;
import dev.waybill.MessageBroker;
import dev.waybill.memory.InMemoryBroker;
import dev.waybill.spring.autoconfigure.StandIn;
import dev.waybill.spring.handlers.Brokers;
import dev.waybill.spring.handlers.Handlers;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.target.HotSwappableTargetSource;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectFactory;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.context.annotation.Bean;

/** The running test's brokers; see {@link WithInMemoryBroker}. */
@SuppressWarnings("exports") // Only those who have broker-memory use this class.
public final class InMemoryBrokers {
    private final Map<String, Slot> slots = new ConcurrentHashMap<>();
    private final ListableBeanFactory beans;
    private boolean fresh;

    /** The application keeps the one proxy, behind which the broker changes. */
    private record Slot(MessageBroker proxy, HotSwappableTargetSource target, Consumer<BrokerBuilder> configure) {
        InMemoryBroker current() {
            return (InMemoryBroker) target.getTarget();
        }
    }

    InMemoryBrokers(ListableBeanFactory beans) {
        this.beans = beans;
    }

    /** The broker of that name under {@code waybill.brokers}, or with an empty name the primary one. */
    public InMemoryBroker get(String name) {
        MessageBroker broker = new Brokers(beans).get(name);
        return slots.values().stream()
                .filter(slot -> slot.proxy().equals(broker))
                .findFirst()
                .orElseThrow(
                        () -> new ConfigurationException(
                                "The application declares its own MessageBroker bean, which cannot be replaced. Use waybill.url and a BrokerCustomizer."))
                .current();
    }

    @Bean
    StandIn waybillStandIn() {
        return (name, configure) -> {
            HotSwappableTargetSource target = new HotSwappableTargetSource(InMemoryBroker.create(configure));
            MessageBroker proxy = ProxyFactory.getProxy(MessageBroker.class, target);
            slots.put(name, new Slot(proxy, target, configure));
            return proxy;
        };
    }

    /** As a bean it would be a second {@code MessageBroker}. */
    @Bean
    static BeanFactoryPostProcessor waybillInMemoryInjection() {
        return beans -> {
            ObjectFactory<InMemoryBroker> primary =
                    () -> beans.getBean(InMemoryBrokers.class).get("");
            beans.registerResolvableDependency(InMemoryBroker.class, primary);
        };
    }

    /** Whether they have been renewed since the context started. */
    boolean isFresh() {
        return fresh;
    }

    void drain() {
        slots.values().forEach(slot -> slot.current().drain());
    }

    void renew(Handlers handlers) {
        handlers.stop();
        List<InMemoryBroker> used = slots.values().stream().map(Slot::current).toList();
        slots.values().forEach(slot -> slot.target().swap(InMemoryBroker.create(slot.configure())));
        fresh = true;
        handlers.start();
        used.forEach(InMemoryBroker::close);
    }
}

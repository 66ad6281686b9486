package dev.waybill.spring.bridge;

import dev.waybill.EncodedMessage;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingException;
import dev.waybill.PublishOptions;
import dev.waybill.events.IntegrationEvents;
import dev.waybill.spring.BridgeFailure;
import dev.waybill.spring.Bridged;
import dev.waybill.spring.handlers.Brokers;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanCreationException;
import org.springframework.beans.factory.BeanCurrentlyInCreationException;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.PayloadApplicationEvent;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.util.function.SingletonSupplier;

/**
 * Does what the {@link Bridged} beans ask. It is no bean itself, since Spring stops calling a listener bean part-way
 * through closing, and events would then vanish. It looks its beans up on first use.
 */
public final class Bridge implements ApplicationListener<ApplicationEvent> {
    private static final Logger LOG = LoggerFactory.getLogger(Bridge.class);

    private final ConfigurableApplicationContext context;
    private volatile @Nullable List<Route> routes;

    /** The bridge of a context. */
    public Bridge(ConfigurableApplicationContext context) {
        this.context = context;
    }

    private record Route(Bridged<?, ?> bridged, Supplier<Exit> exit) {}

    private record Exit(MessageBroker broker, Optional<OutboxLink> outbox) {}

    /** The transaction, the correlation and the trace are all the publishing thread's. */
    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }

    @Override
    public void onApplicationEvent(ApplicationEvent published) {
        if (!context.isActive()) {
            return; // Boot is announcing a failed start, and there are no beans to ask.
        }
        Object event = published instanceof PayloadApplicationEvent<?> wrapper ? wrapper.getPayload() : published;
        if (event instanceof ContextRefreshedEvent refreshed && context.equals(refreshed.getApplicationContext())) {
            routes = null;
        }
        for (Route route : routes(event)) {
            if (route.bridged().local().isInstance(event)) {
                send(event, route.bridged(), route.exit().get());
            } else if (event instanceof ContextRefreshedEvent) {
                var unused = route.exit().get(); // A wrong broker name fails the start.
            }
        }
    }

    /** A bean that cannot be had yet is asked for again at the next event. */
    private List<Route> routes(Object event) {
        List<Route> known = routes;
        if (known != null) {
            return known;
        }
        String[] names = context.getBeanNamesForType(Bridged.class);
        List<Route> found = new ArrayList<>();
        for (String name : names) {
            try {
                found.add(route(context.getBean(name, Bridged.class)));
            } catch (BeanCreationException e) {
                if (!e.contains(BeanCurrentlyInCreationException.class)) {
                    throw e;
                }
                LOG.warn(
                        "The bean {} does not see a {}, which was published while a bean that it needs was being made. If it should, declare it in a static method.",
                        name,
                        event.getClass().getName());
            }
        }
        if (found.size() == names.length) {
            routes = found;
        }
        return found;
    }

    private Route route(Bridged<?, ?> bridged) {
        return new Route(bridged, SingletonSupplier.of(() -> {
            MessageBroker broker = new Brokers(context).get(bridged.broker());
            return new Exit(
                    broker,
                    context.getBeanProvider(OutboxLink.class).stream()
                            .filter(outbox -> outbox.broker().equals(broker))
                            .findFirst());
        })::obtain);
    }

    private <E, T> void send(Object event, Bridged<E, T> bridged, Exit exit) {
        T payload = bridged.convert().apply(bridged.local().cast(event));
        EncodedMessage message =
                IntegrationEvents.over(exit.broker()).encode(bridged.type(), payload, PublishOptions.defaults());
        if (exit.outbox().isPresent()) {
            exit.outbox().get().store().accept(message);
        } else if (AfterCommit.canRegister()) {
            Consumer<Throwable> report = cause -> report(new BridgeFailure(event, message, cause));
            AfterCommit.run(
                    () -> forwardAsync(exit.broker(), message, report),
                    () -> report.accept(new MessagingException("It is unknown whether its transaction committed.")));
        } else {
            exit.broker().forward(message);
        }
    }

    /** Waiting would hold the transaction's connection through an outage. */
    private static void forwardAsync(MessageBroker broker, EncodedMessage message, Consumer<Throwable> report) {
        var unused = broker.forwardAsync(message).whenComplete((receipt, failure) -> {
            if (failure != null) {
                report.accept(failure);
            }
        });
    }

    private void report(BridgeFailure failure) {
        LOG.error(
                "A {} was not confirmed as {}: {} With waybill.outbox.enabled it would be kept until it is.",
                failure.event().getClass().getName(),
                failure.message(),
                failure.cause().getMessage());
        context.publishEvent(failure);
    }
}

package dev.waybill.events;

import dev.waybill.ConfigurationException;
import dev.waybill.MessageBroker;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * What the event groups on one broker handle. A group's instances share its messages whatever their types, so two that
 * handle different types would each refuse or ignore some of the other's.
 *
 * <p>Only the broker's open subscriptions count, so a registration ends however its subscription is closed.
 */
final class Registrations {
    // Nothing here may hold a broker or a subscription strongly, or it would never be collected.
    private static final Map<MessageBroker, Registrations> BY_BROKER = Collections.synchronizedMap(new WeakHashMap<>());

    private final Map<Subscription, String> coverage = new WeakHashMap<>();
    private final Lock starting = new ReentrantLock();

    private Registrations() {}

    static Registrations of(MessageBroker broker) {
        return BY_BROKER.computeIfAbsent(broker, absent -> new Registrations());
    }

    EventSubscription start(MessageBroker broker, SubscribeOptions options, List<TopicRouter> routers) {
        starting.lock();
        try {
            options.group().ifPresent(group -> routers.forEach(router -> refuseRivals(broker, group, router)));
            // Finds a missing or differently keyed topic before a handler has run on another.
            routers.stream().skip(1).forEach(router -> broker.admin().declare(router.topic()));
            return subscribe(broker, options, routers);
        } finally {
            starting.unlock();
        }
    }

    private void refuseRivals(MessageBroker broker, String group, TopicRouter router) {
        for (Subscription open : broker.subscriptions()) {
            String theirs = coverage.get(open);
            if (theirs != null
                    && open.topic().equals(router.topic().name())
                    && open.group().filter(group::equals).isPresent()
                    && !theirs.equals(router.coverage())) {
                throw new ConfigurationException(
                        ("The group %s already handles [%s] on %s, and would take events from one that handles [%s]."
                                        + " Register all its types in one start(), or use another group.")
                                .formatted(group, theirs, open.topic(), router.coverage()));
            }
        }
    }

    private EventSubscription subscribe(MessageBroker broker, SubscribeOptions options, List<TopicRouter> routers) {
        List<Subscription> started = new ArrayList<>();
        try {
            for (TopicRouter router : routers) {
                Subscription subscription =
                        broker.subscribe(router.topic(), options.behavior(router::routeBodiless), router);
                started.add(subscription);
                coverage.put(subscription, router.coverage());
            }
        } catch (RuntimeException e) {
            new EventSubscription(started).close();
            throw e;
        }
        return new EventSubscription(started);
    }
}

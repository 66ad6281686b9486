package dev.waybill.events;

import static java.util.Objects.requireNonNull;

import dev.waybill.ConfigurationException;
import dev.waybill.MessageBroker;
import dev.waybill.SubscribeOptions;
import dev.waybill.events.TopicRouter.Route;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Collects a group's handlers, on one topic or several, and starts them together. Not thread-safe. */
public final class EventGroup {
    private final MessageBroker broker;
    private final SubscribeOptions options;
    private final Map<String, List<Route<?>>> routesByTopic = new LinkedHashMap<>();
    private boolean ignoresOthers;

    EventGroup(MessageBroker broker, SubscribeOptions options) {
        this.broker = broker;
        this.options = options;
    }

    /**
     * Adds the handler of a type.
     *
     * @throws ConfigurationException if the type's upcasters leave a gap
     */
    public <T> EventGroup on(EventType<T> type, EventHandler<T> handler) {
        Route<T> route =
                new Route<>(new EventReader<>(EventTypeValue.of(type), broker), requireNonNull(handler, "handler"));
        routesByTopic
                .computeIfAbsent(type.topic().name(), topic -> new ArrayList<>())
                .add(route);
        return this;
    }

    /**
     * Settles events of the types that have no handler, instead of dead-lettering them. An untyped message is not one.
     */
    public EventGroup ignoringOtherTypes() {
        ignoresOthers = true;
        return this;
    }

    /**
     * Subscribes once to each topic, and blocks and fails as {@link MessageBroker#subscribe} does. If it throws,
     * nothing is left running. Later changes to this object do not affect what it started.
     *
     * @throws ConfigurationException if there is no handler, if the types on a topic clash, or if the group is already
     *     running on one of the topics through this broker, with other types or versions
     */
    public EventSubscription start() {
        if (routesByTopic.isEmpty()) {
            throw new ConfigurationException("The group has no handlers. Call on(type, handler) before start().");
        }
        List<TopicRouter> routers = routesByTopic.values().stream()
                .map(routes -> new TopicRouter(routes, ignoresOthers))
                .toList();
        return Registrations.of(broker).start(broker, options, routers);
    }
}

package dev.waybill.events;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.waybill.Batching;
import dev.waybill.ConfigurationException;
import dev.waybill.MessageBroker;
import dev.waybill.Pull;
import dev.waybill.PullOptions;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import dev.waybill.Topics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Collects a group's handlers, on one topic or several, and starts them together. Not thread-safe. */
public final class EventGroup {
    private final MessageBroker broker;
    private final SubscribeOptions options;
    private final List<EventReader<?>> readers = new ArrayList<>();
    private final Map<EventReader<?>, EventHandler<Object>> handlers = new HashMap<>();
    private final Map<EventReader<?>, EventBatchHandler<Object>> batchHandlers = new HashMap<>();
    private Batching batching = Batching.defaults();
    private @Nullable Topics<byte[]> pattern;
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
    @SuppressWarnings("unchecked") // It gets only what its own type's reader has read.
    public <T> EventGroup on(EventType<T> type, EventHandler<T> handler) {
        requireNonNull(handler, "handler");
        handlers.put(add(type), (EventHandler<Object>) handler);
        return this;
    }

    /** Adds the batch handler of one type; see {@link #onBatch(List, EventBatchHandler)}. */
    public <T> EventGroup onBatch(EventType<T> type, EventBatchHandler<T> handler) {
        return onBatch(List.of(type), handler);
    }

    /**
     * Adds a handler that gets events of several types in one batch. A topic's other types need batch handlers too.
     * Those take turns at each batch, so that every key stays in order, and when one of them throws, the others may get
     * their events again. A rejected event is in no batch, and costs its neighbours no attempt.
     *
     * @throws ConfigurationException if there is no type, or a type's upcasters leave a gap
     */
    @SuppressWarnings("unchecked") // It gets only what its own types' readers have read.
    public <T> EventGroup onBatch(List<? extends EventType<? extends T>> types, EventBatchHandler<T> handler) {
        requireNonNull(handler, "handler");
        for (EventType<?> type : atLeastOne(types)) {
            batchHandlers.put(add(type), (EventBatchHandler<Object>) handler);
        }
        return this;
    }

    /** Sets the size of a topic's batches, before they are divided among its handlers, and the wait for them. */
    public EventGroup batching(Batching batching) {
        this.batching = requireNonNull(batching, "batching");
        return this;
    }

    /**
     * Reads the group's types from every topic whose whole name matches, instead of from their own topics; see
     * {@link Topics.Matching}. Those topics share one subscription.
     *
     * @throws ConfigurationException if it is no regular expression
     */
    public EventGroup matching(String regex) {
        pattern = Topics.matching(regex, TopicRouter::bodies);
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
        if (readers.isEmpty()) {
            throw new ConfigurationException("The group has no handlers. Call on(type, handler) before start().");
        }
        List<TopicRouter> routers = routers(readers);
        List<Supplier<Subscription>> subscribers =
                routers.stream().map(this::subscriber).toList();
        return Registrations.of(broker).register(broker, options, routers, () -> {
            // Finds a missing or differently keyed topic before a handler has run on another.
            routers.stream().skip(1).forEach(router -> broker.admin().declare((Topic<?>) router.topics()));
            return EventSubscription.start(subscribers);
        });
    }

    /**
     * Subscribes for a caller that reads events itself, as {@link MessageBroker#pull} does. What is rejected or ignored
     * never reaches the caller.
     *
     * @throws ConfigurationException if the group has handlers, and for what {@link #start()} refuses of the types
     */
    public <T> Pull<IntegrationEvent<T>> pull(List<? extends EventType<? extends T>> types, PullOptions pulling) {
        if (!readers.isEmpty()) {
            throw new ConfigurationException(
                    "A pull calls no handlers. Name every type in pull(...), or call start() instead.");
        }
        List<TopicRouter> routers = routers(
                atLeastOne(types).stream().<EventReader<?>>map(this::reader).toList());
        return Registrations.of(broker)
                .register(broker, options, routers, () -> new EventPull<T>(broker, routers, options, pulling));
    }

    private EventReader<?> add(EventType<?> type) {
        EventReader<?> reader = reader(type);
        readers.add(reader);
        return reader;
    }

    private EventReader<?> reader(EventType<?> type) {
        return new EventReader<>(EventTypeValue.of(type), broker);
    }

    private List<TopicRouter> routers(List<EventReader<?>> all) {
        if (pattern != null) {
            return List.of(new TopicRouter(pattern, all, ignoresOthers));
        }
        Map<String, List<EventReader<?>>> byTopic =
                all.stream().collect(groupingBy(reader -> reader.type().topic().name(), LinkedHashMap::new, toList()));
        return byTopic.values().stream()
                .map(own -> new TopicRouter(TopicRouter.bodies(own.get(0).type().topic()), own, ignoresOthers))
                .toList();
    }

    private Supplier<Subscription> subscriber(TopicRouter router) {
        Map<String, EventHandler<Object>> single = router.select(handlers);
        Map<String, EventBatchHandler<Object>> batched = router.select(batchHandlers);
        if (single.isEmpty()) {
            return () -> broker.subscribeBatch(router.topics(), options, batching, new Batches(router, batched));
        }
        if (!batched.isEmpty()) {
            throw new ConfigurationException(
                    "On %s the group handles %s singly and %s in batches, but they share a subscription. Use on or onBatch for all of them, or use two groups."
                            .formatted(router.name(), single.keySet(), batched.keySet()));
        }
        return () -> broker.subscribe(router.topics(), options, message -> {
            IntegrationEvent<Object> event = router.read(message);
            if (event != null) {
                requireNonNull(single.get(event.type())).handle(event);
            }
        });
    }

    private static <E> List<E> atLeastOne(List<E> types) {
        if (types.isEmpty()) {
            throw new ConfigurationException("The list of event types is empty. Name at least one.");
        }
        return types;
    }
}

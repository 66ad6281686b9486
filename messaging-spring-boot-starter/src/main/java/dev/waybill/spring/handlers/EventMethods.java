package dev.waybill.spring.handlers;

import static java.util.stream.Collectors.joining;

import dev.waybill.ConfigurationException;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.events.EventGroup;
import dev.waybill.events.EventType;
import dev.waybill.events.IntegrationEvents;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A group's event methods on one topic. They share a subscription, which keeps a key's events in order. */
final class EventMethods implements Starter {
    private final Place place;
    private final Subscriber first;
    private final Map<Subscriber, List<EventType<?>>> types = new LinkedHashMap<>();
    private boolean ignoresOthers;

    EventMethods(Place place, Subscriber first) {
        this.place = place;
        this.first = first;
    }

    void add(Subscriber subscriber, EventType<?> type, boolean ignoreOthers) {
        if (!subscriber.options().equals(first.options())
                || !subscriber.batching().equals(first.batching())) {
            throw new ConfigurationException(
                    "It shares a subscription to %s with %s, which has other options. Give both the same, or use another group."
                            .formatted(place.topics(), first.method()));
        }
        types.computeIfAbsent(subscriber, absent -> new ArrayList<>()).add(type);
        ignoresOthers |= ignoreOthers;
    }

    @Override
    public List<Subscription> start() {
        SubscribeOptions options = first.options();
        for (Subscriber subscriber : types.keySet()) {
            options = subscriber.guarded(options);
        }
        EventGroup group = IntegrationEvents.over(place.broker()).group(options);
        if (ignoresOthers) {
            group.ignoringOtherTypes();
        }
        if (place.isPattern()) {
            group.matching(place.topics());
        }
        types.forEach((subscriber, handled) -> {
            if (subscriber.argument().isBatch()) {
                group.batching(subscriber.batching()).<Object>onBatch(handled, subscriber::handleBatch);
            } else {
                handled.forEach(type -> group.on(type, subscriber::handle));
            }
        });
        return group.start().subscriptions();
    }

    @Override
    public String toString() {
        return types.keySet().stream()
                .map(subscriber -> subscriber.method().toString())
                .collect(joining(" and "));
    }
}

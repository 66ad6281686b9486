package dev.waybill.spring.handlers;

import static dev.waybill.spi.Text.quote;

import dev.waybill.ConfigurationException;
import dev.waybill.Endpoint;
import dev.waybill.Topic;
import dev.waybill.events.EventType;
import dev.waybill.spi.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.beans.factory.ListableBeanFactory;

/** The application's {@code Topic}, {@code EventType} and {@code Endpoint} beans, and which of them a method means. */
final class Descriptors {
    private final List<Topic<?>> topics = new ArrayList<>();
    private final List<EventType<?>> events = new ArrayList<>();
    private final List<Endpoint<?, ?>> endpoints = new ArrayList<>();

    Descriptors(ListableBeanFactory beans) {
        beans.getBeanProvider(Topic.class).forEach(topics::add);
        beans.getBeanProvider(EventType.class).forEach(events::add);
        beans.getBeanProvider(Endpoint.class).forEach(endpoints::add);
    }

    /** The topic of the one bean that has that payload, for a method that names nothing. */
    String topicNameFor(Argument argument) {
        Stream<Topic<?>> plain = argument.needsEvents() ? Stream.empty() : topics.stream();
        List<String> names = Stream.concat(plain, events.stream().map(EventType::topic))
                .filter(topic -> argument.payload().isExactly(PayloadType.of(topic)))
                .map(Topic::name)
                .distinct()
                .toList();
        if (names.size() != 1) {
            throw new ConfigurationException("It names no topic, and %s. Name the topic.%s"
                    .formatted(
                            names.isEmpty()
                                    ? "no Topic or EventType bean has the payload " + argument.payload()
                                    : "the beans of " + names + " all have its payload",
                            batchHint(argument.payload())));
        }
        return names.get(0);
    }

    /** The bean of that name, if there is any. A method that takes bytes may read a topic of any type. */
    Optional<Topic<?>> topic(String name, PayloadType payload) {
        List<Topic<?>> candidates = topics.stream()
                .filter(topic -> !payload.isBytes() || PayloadType.of(topic).isBytes())
                .toList();
        return fitting("Topic", name, candidates, topic -> topic, Topic::name, payload);
    }

    Stream<String> topicNames() {
        return topics.stream().map(Topic::name);
    }

    boolean isKeyed(String name) {
        return allTopics().anyMatch(topic -> topic.name().equals(name) && topic.isKeyed());
    }

    private Stream<Topic<?>> allTopics() {
        return Stream.concat(topics.stream(), events.stream().map(EventType::topic));
    }

    /** The event types on a topic that the payload stands for. A method that takes bytes reads them as messages. */
    List<EventType<?>> eventsOn(String topic, PayloadType payload) {
        List<EventType<?>> all = events.stream()
                .filter(type -> type.topic().name().equals(topic))
                .toList();
        List<EventType<?>> taken = all.stream()
                .filter(type -> payload.accepts(PayloadType.of(type.topic())))
                .toList();
        if (taken.isEmpty() && !all.isEmpty() && !payload.isBytes()) {
            throw new ConfigurationException(
                    "It takes %s, but the topic %s carries the events %s. Take the payload of one of them.%s"
                            .formatted(payload, topic, all, batchHint(payload)));
        }
        return taken;
    }

    /** Refuses to decode events as plain messages, which would check no type, unless a Topic bean says how. */
    void refuseEventTopics(String pattern, PayloadType payload) {
        for (EventType<?> type : events) {
            String topic = type.topic().name();
            if (!payload.isBytes() && topic.matches(pattern) && topicNames().noneMatch(topic::equals)) {
                throw new ConfigurationException(
                        "Its pattern matches %s, which carries the event %s. Name the types that it takes in events, narrow the pattern, or take byte[]."
                                .formatted(topic, type.name()));
            }
        }
    }

    EventType<?> event(String name, PayloadType payload) {
        return fitting("EventType", name, events, EventType::topic, EventType::name, payload)
                .orElseThrow(() -> new ConfigurationException("No EventType bean has the name %s.%s Declare one."
                        .formatted(
                                quote(name),
                                Text.suggestion(
                                        name,
                                        events.stream().map(EventType::name).toList()))));
    }

    Optional<Endpoint<?, ?>> endpoint(String name, PayloadType request) {
        return fitting("Endpoint", name, endpoints, Endpoint::requests, Endpoint::name, request);
    }

    /** The name of the one bean that takes those requests. */
    String endpointNameFor(PayloadType request) {
        List<String> names = endpoints.stream()
                .filter(endpoint -> request.isExactly(PayloadType.of(endpoint.requests())))
                .map(Endpoint::name)
                .distinct()
                .toList();
        if (names.size() != 1) {
            throw new ConfigurationException("It names no endpoint, and %d Endpoint beans take %s. Name the endpoint."
                    .formatted(names.size(), request));
        }
        return names.get(0);
    }

    private static <D> Optional<D> fitting(
            String kind,
            String name,
            List<D> beans,
            Function<D, Topic<?>> topicOf,
            Function<D, String> nameOf,
            PayloadType payload) {
        List<D> named = beans.stream()
                .filter(bean -> nameOf.apply(bean).equals(name))
                .distinct()
                .toList();
        List<D> fitting = named.stream()
                .filter(bean -> payload.accepts(PayloadType.of(topicOf.apply(bean))))
                .toList();
        if (fitting.size() > 1) {
            throw new ConfigurationException(
                    "%d %s beans have the name %s and fit it. Keep one.".formatted(fitting.size(), kind, name));
        }
        if (fitting.isEmpty() && !named.isEmpty()) {
            throw new ConfigurationException("It takes %s, but the %s bean %s has %s. Take that type.%s"
                    .formatted(payload, kind, name, topicOf.apply(named.get(0)).type(), batchHint(payload)));
        }
        return fitting.stream().findFirst();
    }

    private static String batchHint(PayloadType payload) {
        return payload.erasure() == List.class ? " For a batch, set batchSize." : "";
    }
}

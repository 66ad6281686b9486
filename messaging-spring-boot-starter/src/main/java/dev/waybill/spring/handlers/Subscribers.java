package dev.waybill.spring.handlers;

import dev.waybill.BrokerAccessException;
import dev.waybill.ConfigurationException;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingNotSupportedException;
import dev.waybill.Topic;
import dev.waybill.Topics;
import dev.waybill.events.EventType;
import dev.waybill.spring.SubscribeTo;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Turns {@link SubscribeTo} methods into subscriptions, and refuses those that would take each other's messages. */
final class Subscribers {
    private final Attributes attributes;
    private final Descriptors descriptors;
    private final Brokers brokers;
    private final PayloadCheck check;
    private final List<Starter> starters = new ArrayList<>();
    private final Map<Place, HandlerMethod> taken = new LinkedHashMap<>();
    private final Map<Sharing, EventMethods> eventMethods = new HashMap<>();

    /** Which event methods share a subscription: those of a group, or the broadcasts of one bean. */
    private record Sharing(Place place, String owner) {}

    Subscribers(Attributes attributes, Descriptors descriptors, Brokers brokers, PayloadCheck check) {
        this.attributes = attributes;
        this.descriptors = descriptors;
        this.brokers = brokers;
        this.check = check;
    }

    List<Starter> starters() {
        return starters;
    }

    void add(HandlerMethod method, SubscribeTo annotation) {
        Subscriber subscriber = subscriber(method, annotation);
        PayloadType payload = subscriber.argument().payload();
        List<String> topics = attributes.names(annotation.value());
        List<String> events = attributes.names(annotation.events());
        String pattern = attributes.text(annotation.pattern());
        if (!topics.isEmpty() && (!events.isEmpty() || !pattern.isEmpty())) {
            throw new ConfigurationException("It names topics, and also events or a pattern. Keep one of them.");
        }
        if (!events.isEmpty()) {
            events.forEach(name -> addEvent(subscriber, descriptors.event(name, payload), pattern, annotation));
        } else if (!pattern.isEmpty()) {
            addPattern(subscriber, pattern);
        } else if (!topics.isEmpty()) {
            addTopics(subscriber, topics, annotation);
        } else {
            addTopics(subscriber, List.of(descriptors.topicNameFor(subscriber.argument())), annotation);
        }
    }

    private Subscriber subscriber(HandlerMethod method, SubscribeTo annotation) {
        if (method.returned().toClass() != void.class) {
            throw new ConfigurationException(
                    "It must be void, since returning settles the message. Publish its result, or answer requests with @RespondTo.");
        }
        boolean batches =
                !annotation.batchSize().isEmpty() || !annotation.batchWait().isEmpty();
        Argument argument = Argument.of(method.parameter(), batches);
        if (batches && !argument.isBatch()) {
            throw new ConfigurationException("It asks for batches, but takes one message. Take a Batch or a List.");
        }
        return new Subscriber(
                method,
                argument,
                check,
                brokers.get(attributes.text(annotation.broker())),
                attributes.options(annotation),
                attributes.batching(annotation));
    }

    private void addTopics(Subscriber subscriber, List<String> names, SubscribeTo annotation) {
        Argument argument = subscriber.argument();
        List<Supplier<Topic<?>>> plain = new ArrayList<>();
        for (String name : names) {
            List<EventType<?>> types = descriptors.topicNames().anyMatch(name::equals) && !argument.needsEvents()
                    ? List.of()
                    : descriptors.eventsOn(name, argument.payload());
            types.forEach(type -> addEvent(subscriber, type, "", annotation));
            if (types.isEmpty()) {
                Optional<Topic<?>> bean = descriptors.topic(name, argument.payload());
                Topic<?> topic = bean.isPresent() ? bean.get() : undeclared(argument, name);
                refuseEventParameter(argument);
                claim(Place.of(subscriber, name, false), subscriber);
                boolean keyedIfNew = annotation.keyed() || descriptors.isKeyed(name);
                plain.add(() -> bean.isPresent() ? topic : keyedAsStored(subscriber.broker(), topic, keyedIfNew));
            }
        }
        if (!plain.isEmpty()) {
            addStarter(subscriber, () -> {
                List<Topic<?>> topics =
                        plain.stream().<Topic<?>>map(Supplier::get).toList();
                return topics.size() == 1 ? topics.get(0) : new Topics.Listed<Object>(topics);
            });
        }
    }

    private void addPattern(Subscriber subscriber, String pattern) {
        Argument argument = subscriber.argument();
        refuseEventParameter(argument);
        Topics<Object> topics = Topics.matching(
                pattern,
                name -> erased(
                        descriptors.topic(name, argument.payload()).orElseGet(() -> undeclared(argument, name))));
        // What is wrong fails now, and not when a topic first matches.
        descriptors.refuseEventTopics(pattern, argument.payload());
        undeclared(argument, "any");
        descriptors
                .topicNames()
                .filter(name -> name.matches(pattern))
                .forEach(name -> descriptors.topic(name, argument.payload()));
        claim(Place.of(subscriber, pattern, true), subscriber);
        addStarter(subscriber, () -> topics);
    }

    private void addEvent(Subscriber subscriber, EventType<?> type, String pattern, SubscribeTo annotation) {
        Place place = Place.of(subscriber, pattern.isEmpty() ? type.topic().name() : pattern, !pattern.isEmpty());
        String owner = place.group().orElse(subscriber.method().beanName());
        eventMethods
                .computeIfAbsent(new Sharing(place, owner), absent -> {
                    claim(place, subscriber);
                    EventMethods methods = new EventMethods(place, subscriber);
                    starters.add(() -> HandlerMethod.naming(methods, methods::start));
                    return methods;
                })
                .add(subscriber, type, annotation.ignoreOtherEvents());
    }

    private void addStarter(Subscriber subscriber, Supplier<Topics<?>> topics) {
        starters.add(() -> HandlerMethod.naming(subscriber.method(), () -> subscriber.subscribe(topics.get())));
    }

    private void claim(Place place, Subscriber subscriber) {
        taken.forEach((other, method) -> {
            if (place.competesWith(other)) {
                throw new ConfigurationException(
                        "%s also reads %s in the group %s, so each would get only some of the messages. Give one of them another group."
                                .formatted(method, other.topics(), place.group().orElseThrow()));
            }
        });
        taken.put(place, subscriber.method());
    }

    private static void refuseEventParameter(Argument argument) {
        if (argument.needsEvents()) {
            throw new ConfigurationException(
                    "It takes events, but reads plain messages. Declare an EventType bean and name it in events, or take a Message.");
        }
    }

    private static Topic<?> undeclared(Argument argument, String name) {
        if (argument.shape() == Argument.Shape.PAYLOAD && argument.payload().erasure() == List.class) {
            throw new ConfigurationException(
                    "Its List could be a batch or one payload. Set batchSize for a batch, or else take a Message of the List.");
        }
        return argument.payload().topic(name);
    }

    private static Topic<?> keyedAsStored(MessageBroker broker, Topic<?> topic, boolean keyedIfNew) {
        Optional<Boolean> stored;
        try {
            stored = broker.admin().describe(topic.name()).keyed();
        } catch (ConfigurationException | BrokerAccessException | MessagingNotSupportedException unknown) {
            stored = Optional.empty(); // Subscribing creates it, or says what is wrong.
        }
        return stored.orElse(keyedIfNew) ? topic.keyed() : topic;
    }

    @SuppressWarnings("unchecked") // It is only read from.
    private static Topic<Object> erased(Topic<?> topic) {
        return (Topic<Object>) topic;
    }
}

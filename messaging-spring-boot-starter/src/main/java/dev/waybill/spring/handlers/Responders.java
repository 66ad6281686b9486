package dev.waybill.spring.handlers;

import dev.waybill.ConfigurationException;
import dev.waybill.Endpoint;
import dev.waybill.MessageBroker;
import dev.waybill.RespondOptions;
import dev.waybill.spring.RespondTo;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.util.ClassUtils;

/** Turns {@link RespondTo} methods into responders. */
final class Responders {
    private final Attributes attributes;
    private final Descriptors descriptors;
    private final Brokers brokers;
    private final PayloadCheck check;
    private final List<Starter> starters = new ArrayList<>();
    private final Map<Map.Entry<MessageBroker, String>, HandlerMethod> taken = new HashMap<>();

    Responders(Attributes attributes, Descriptors descriptors, Brokers brokers, PayloadCheck check) {
        this.attributes = attributes;
        this.descriptors = descriptors;
        this.brokers = brokers;
        this.check = check;
    }

    List<Starter> starters() {
        return starters;
    }

    void add(HandlerMethod method, RespondTo annotation) {
        Argument argument = Argument.of(method.parameter(), false);
        if (argument.isBatch() || argument.needsEvents()) {
            throw new ConfigurationException("It must take one request, or a Message of it.");
        }
        Endpoint<?, Object> endpoint = endpoint(attributes.text(annotation.value()), argument.payload(), reply(method));
        MessageBroker broker = brokers.get(attributes.text(annotation.broker()));
        HandlerMethod rival = taken.put(Map.entry(broker, endpoint.name()), method);
        if (rival != null) {
            throw new ConfigurationException("%s also answers %s. Keep one of them.".formatted(rival, endpoint.name()));
        }
        RespondOptions options = attributes
                .number("concurrency", annotation.concurrency())
                .map(RespondOptions.defaults()::concurrency)
                .orElse(RespondOptions.defaults());
        starters.add(() -> HandlerMethod.naming(
                method,
                () -> List.of(
                        broker.respond(endpoint, options, request -> method.call(argument.from(request, check))))));
    }

    private static PayloadType reply(HandlerMethod method) {
        PayloadType reply = new PayloadType(method.returned());
        Class<?> type = reply.erasure();
        if (ClassUtils.isVoidType(type)
                || Future.class.isAssignableFrom(type)
                || ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null
                || CompletionStage.class.isAssignableFrom(type)) {
            throw new ConfigurationException("It must return the reply itself, and may block until it has it.");
        }
        return reply;
    }

    @SuppressWarnings("unchecked") // What the method returns is checked against the endpoint's replies.
    private Endpoint<?, Object> endpoint(String named, PayloadType request, PayloadType reply) {
        String name = named.isEmpty() ? descriptors.endpointNameFor(request) : named;
        Endpoint<?, ?> endpoint =
                descriptors.endpoint(name, request).orElseGet(() -> Endpoint.of(name, request.token(), reply.token()));
        if (!PayloadType.of(endpoint.replies()).accepts(reply)) {
            throw new ConfigurationException(
                    "It returns %s, but the Endpoint bean %s replies with %s. Return that type."
                            .formatted(reply, name, endpoint.replies().type()));
        }
        return (Endpoint<?, Object>) endpoint;
    }
}

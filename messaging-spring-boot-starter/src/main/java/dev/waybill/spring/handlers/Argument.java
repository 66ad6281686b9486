package dev.waybill.spring.handlers;

import dev.waybill.Batch;
import dev.waybill.ConfigurationException;
import dev.waybill.Message;
import dev.waybill.events.EventBatch;
import dev.waybill.events.IntegrationEvent;
import java.util.List;
import java.util.Map;
import org.springframework.core.ResolvableType;

/** What a method's parameter asks for. */
record Argument(Shape shape, PayloadType payload) {
    private static final Map<Class<?>, Shape> WRAPPERS = Map.of(
            Message.class, Shape.MESSAGE,
            IntegrationEvent.class, Shape.EVENT,
            Batch.class, Shape.BATCH,
            EventBatch.class, Shape.EVENT_BATCH);

    enum Shape {
        PAYLOAD,
        MESSAGE,
        EVENT,
        LIST,
        BATCH,
        EVENT_BATCH
    }

    /**
     * Reads a parameter.
     *
     * @param listIsBatch whether a list holds several messages' payloads
     */
    static Argument of(ResolvableType parameter, boolean listIsBatch) {
        Class<?> outer = parameter.toClass();
        Shape shape = listIsBatch && outer == List.class ? Shape.LIST : WRAPPERS.getOrDefault(outer, Shape.PAYLOAD);
        ResolvableType payload = shape == Shape.PAYLOAD ? parameter : parameter.getGeneric(0);
        if (payload.toClass().getName().equals("org.springframework.messaging.Message")) {
            throw new ConfigurationException("It takes Spring's Message. Import dev.waybill.Message instead.");
        }
        if (WRAPPERS.containsKey(payload.toClass())) {
            throw new ConfigurationException(
                    "It takes " + parameter + ". For several messages, take a Batch of the payload's type.");
        }
        return new Argument(
                shape, new PayloadType(payload.resolve() == null ? ResolvableType.forClass(Object.class) : payload));
    }

    boolean isBatch() {
        return shape == Shape.LIST || shape == Shape.BATCH || shape == Shape.EVENT_BATCH;
    }

    boolean needsEvents() {
        return shape == Shape.EVENT || shape == Shape.EVENT_BATCH;
    }

    Object from(Message<?> message, PayloadCheck check) {
        validate(message, check);
        return shape == Shape.PAYLOAD ? message.payload() : message;
    }

    /** An invalid message fails its batch, which is halved until that message fails alone. */
    Object from(Batch<?> batch, PayloadCheck check) {
        batch.forEach(message -> validate(message, check));
        return shape == Shape.LIST ? batch.payloads() : batch;
    }

    private static void validate(Message<?> message, PayloadCheck check) {
        if (!message.isTombstone()) {
            check.check(message.payload());
        }
    }
}

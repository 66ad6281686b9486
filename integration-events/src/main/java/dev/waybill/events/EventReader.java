package dev.waybill.events;

import static dev.waybill.events.IntegrationEventRejectedException.Reason.MALFORMED;
import static dev.waybill.events.IntegrationEventRejectedException.Reason.PARSE;
import static dev.waybill.events.IntegrationEventRejectedException.Reason.VERSION_MISMATCH;
import static dev.waybill.events.IntegrationEventRejectedException.forGood;
import static dev.waybill.spi.Text.printable;
import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.waybill.Codec;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.Topic;
import dev.waybill.TypeToken;
import dev.waybill.events.IntegrationEventRejectedException.Reason;
import dev.waybill.events.Reading.Upcaster;
import java.lang.invoke.MethodType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Turns messages into events of one type: checks the version, decodes, upcasts and parses. */
final class EventReader<T> {
    private final EventTypeValue<T> type;
    private final int oldest;

    // Each list is indexed by version, from the oldest. The current version has no upcaster.
    private final List<Codec<?>> codecs = new ArrayList<>();
    private final List<Class<?>> classes = new ArrayList<>();
    private final List<Upcaster<?>> upcasters = new ArrayList<>();

    EventReader(EventTypeValue<T> type, MessageBroker broker) {
        this.type = type;
        this.oldest = type.oldestVersion();
        for (int version = oldest; version < type.version(); version++) {
            Upcaster<?> upcaster = requireNonNull(type.reading().upcasters().get(version));
            upcasters.add(upcaster);
            addVersion(olderTopic(upcaster.type()), broker);
        }
        addVersion(type.topic(), broker);
    }

    EventTypeValue<T> type() {
        return type;
    }

    /** Says which messages this reads. It is equal for two readers exactly if they read the same ones. */
    String coverage() {
        String versions = oldest == type.version() ? "v" + oldest : "v" + oldest + " to v" + type.version();
        var adopted = type.reading().adopted();
        return type.name() + " " + versions + (adopted.isPresent() ? " and untyped as v" + adopted.getAsInt() : "");
    }

    ReceivedEvent<T> read(Message<?> message) throws InterruptedException {
        int version = version(message);
        OptionalLong aggregateVersion = number(message, Envelope.AGGREGATE_VERSION);
        Object decoded;
        try {
            decoded = requireNonNull(
                    codecs.get(version - oldest).decode((byte[]) message.payload()), "the codec returned null");
        } catch (Exception e) {
            throw failed(message, MALFORMED, "its body is not " + type.name() + " v" + version, e);
        }
        return new ReceivedEvent<>(
                message, type, parse(message, upcast(message, decoded, version)), version, aggregateVersion);
    }

    private int version(Message<?> message) {
        OptionalLong stated = number(message, Envelope.VERSION);
        if (stated.isEmpty()) {
            return type.reading()
                    .adopted()
                    .orElseThrow(() -> forGood(
                            message,
                            type,
                            MALFORMED,
                            "it states no version. Set its dataversion, or read it with adoptingUntyped.",
                            null));
        }
        long version = stated.getAsLong();
        if (version > type.version()) {
            throw IntegrationEventRejectedException.tooNew(message, type, version);
        }
        if (version < oldest) {
            String problem = "it is v%d, and this consumer reads %s. Add an upcaster.".formatted(version, coverage());
            throw forGood(message, type, VERSION_MISMATCH, problem, null);
        }
        return (int) version;
    }

    private OptionalLong number(Message<?> message, String attribute) {
        Optional<String> text = message.attribute(attribute);
        try {
            return text.isEmpty()
                    ? OptionalLong.empty()
                    : OptionalLong.of(Long.parseLong(text.get().strip()));
        } catch (NumberFormatException e) {
            throw forGood(
                    message,
                    type,
                    MALFORMED,
                    "its %s %s is not a whole number.".formatted(attribute, quote(text.get())),
                    null);
        }
    }

    @SuppressWarnings("unchecked") // The last step's result is checked against T's class.
    private T upcast(Message<?> message, Object decoded, int version) throws InterruptedException {
        Object payload = decoded;
        for (int step = version - oldest; step < upcasters.size(); step++) {
            try {
                Object next = requireNonNull(upcasters.get(step).apply(payload), "it returned null");
                payload = classes.get(step + 1).cast(next);
            } catch (Exception e) {
                int from = oldest + step;
                throw failed(
                        message,
                        PARSE,
                        "upcasting %s from v%d to v%d failed".formatted(type.name(), from, from + 1),
                        e);
            }
        }
        return (T) payload;
    }

    private T parse(Message<?> message, T upcast) throws InterruptedException {
        T payload = upcast;
        try {
            for (EventType.Step<? super T, ? extends T> parser : type.reading().parsers()) {
                payload = requireNonNull(parser.apply(payload), "it returned null");
            }
        } catch (Exception e) {
            throw failed(message, PARSE, "the parse step of " + type + " failed", e);
        }
        return payload;
    }

    /** An interruption says nothing about the event, so it is no rejection. */
    private IntegrationEventRejectedException failed(Message<?> message, Reason reason, String problem, Exception cause)
            throws InterruptedException {
        if (cause instanceof InterruptedException interrupted) {
            throw interrupted;
        }
        return forGood(message, type, reason, problem + ": " + printable(cause.toString()), cause);
    }

    private <O> Topic<O> olderTopic(TypeToken<O> payload) {
        Topic<O> topic = Topic.of(type.topic().name(), payload);
        return type.reading().codecs().map(topic::codec).orElse(topic);
    }

    private void addVersion(Topic<?> topic, MessageBroker broker) {
        codecs.add(broker.codec(topic));
        classes.add(erasure(topic.type().type()));
    }

    private static Class<?> erasure(Type type) {
        if (type instanceof ParameterizedType generic) {
            return erasure(generic.getRawType());
        }
        return type instanceof Class<?> plain
                ? MethodType.methodType(plain).wrap().returnType()
                : Object.class;
    }
}

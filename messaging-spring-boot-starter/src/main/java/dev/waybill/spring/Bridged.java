package dev.waybill.spring;

import dev.waybill.events.EventType;
import java.util.function.Function;
import org.springframework.core.ResolvableType;

/**
 * A bean that chooses Spring application events to be published to a broker.
 *
 * <p>An event is converted and encoded when the application publishes it, so one that is invalid fails its transaction.
 * With an outbox for that broker it is stored in that transaction. Otherwise it is sent after the commit, and a
 * {@link BridgeFailure} says if the broker did not take it. With neither an outbox nor a transaction it is sent at
 * once, and a failure is thrown.
 *
 * @param local the class of the application events, whose subclasses count too
 * @param type what they are published as
 * @param convert gives an event's payload
 * @param broker a name under {@code waybill.brokers}, or empty for the primary broker
 * @param <E> the application event's type
 * @param <T> the payload type
 */
public record Bridged<E, T>(
        Class<E> local, EventType<T> type, Function<? super E, ? extends T> convert, String broker) {
    /** Bridges application events that are themselves the type's payloads. */
    @SuppressWarnings("unchecked") // It is the class of T.
    public static <T> Bridged<T, T> of(EventType<T> type) {
        Class<T> local =
                (Class<T>) ResolvableType.forType(type.topic().type().type()).toClass();
        return of(local, type, Function.identity());
    }

    /** Bridges application events that are converted to the type's payloads. */
    public static <E, T> Bridged<E, T> of(Class<E> local, EventType<T> type, Function<? super E, ? extends T> convert) {
        return new Bridged<>(local, type, convert, "");
    }

    /** The same, to a named broker. */
    public Bridged<E, T> via(String name) {
        return new Bridged<>(local, type, convert, name);
    }
}

package dev.waybill.events;

import static java.util.Objects.requireNonNull;

import dev.waybill.EncodedMessage;
import dev.waybill.MessageBroker;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Transaction;
import java.util.concurrent.CompletableFuture;

/**
 * Publishes and subscribes to typed events over a broker. It is thread-safe and holds nothing of its own, so there is
 * nothing to close. An event published inside a handler inherits its correlation and causation, as any message does.
 */
public final class IntegrationEvents {
    private final MessageBroker broker;

    private IntegrationEvents(MessageBroker broker) {
        this.broker = broker;
    }

    /** Events over that broker. */
    public static IntegrationEvents over(MessageBroker broker) {
        return new IntegrationEvents(requireNonNull(broker, "broker"));
    }

    /** Starts describing an instance of a durable group, with default options. */
    public EventGroup group(String name) {
        return group(SubscribeOptions.group(name));
    }

    /** Starts describing a group or a broadcast. The options apply to each of its topics separately. */
    public EventGroup group(SubscribeOptions options) {
        return new EventGroup(broker, requireNonNull(options, "options"));
    }

    /** Starts describing a bridge from the application's own bus to the broker. */
    public EventBridge.Builder bridge() {
        return new EventBridge.Builder(this);
    }

    /** Publishes with default options. */
    public <T> Receipt publish(EventType<T> type, T payload) {
        return publish(type, payload, PublishOptions.defaults());
    }

    /**
     * Publishes the type's current version, and blocks and fails as {@link MessageBroker#publish} does. The attributes
     * {@code aggregateid} and {@code aggregateversion} in the options win over those that the type derives.
     */
    public <T> Receipt publish(EventType<T> type, T payload, PublishOptions options) {
        return broker.publish(type.topic(), payload, seal(type, payload, options));
    }

    /** Starts a publish with default options. */
    public <T> CompletableFuture<Receipt> publishAsync(EventType<T> type, T payload) {
        return publishAsync(type, payload, PublishOptions.defaults());
    }

    /**
     * Starts a publish, as {@link MessageBroker#publishAsync} does. A bad aggregate id or attribute is thrown by the
     * call itself, so that it fails a handler that does not look at the future.
     */
    public <T> CompletableFuture<Receipt> publishAsync(EventType<T> type, T payload, PublishOptions options) {
        return broker.publishAsync(type.topic(), payload, seal(type, payload, options));
    }

    /** Adds an event to a transaction, with default options. */
    public <T> void publish(Transaction transaction, EventType<T> type, T payload) {
        publish(transaction, type, payload, PublishOptions.defaults());
    }

    /** Adds an event to a transaction, as {@link Transaction#publish} does a message. */
    public <T> void publish(Transaction transaction, EventType<T> type, T payload, PublishOptions options) {
        transaction.publish(type.topic(), payload, seal(type, payload, options));
    }

    /** The first half of a publish, as {@link MessageBroker#encode}, for an event that is forwarded later. */
    public <T> EncodedMessage encode(EventType<T> type, T payload, PublishOptions options) {
        return broker.encode(type.topic(), payload, seal(type, payload, options));
    }

    private static <T> PublishOptions seal(EventType<T> type, T payload, PublishOptions options) {
        return EventTypeValue.of(type).envelope().seal(requireNonNull(payload, "payload"), options);
    }
}

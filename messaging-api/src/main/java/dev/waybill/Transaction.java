package dev.waybill;

/**
 * Messages that are stored all together or not at all. Each call validates, runs the egress behaviours and encodes, and
 * throws if one of those does; nothing is sent until the commit. Confined to one thread, for the length of the call
 * that it was given to. It holds as much as the send window at most.
 */
public interface Transaction {
    /** Adds a message with default options. */
    default <T> void publish(Topic<T> topic, T payload) {
        publish(topic, payload, PublishOptions.defaults());
    }

    /** Adds a message. */
    <T> void publish(Topic<T> topic, T payload, PublishOptions options);

    /** Adds a tombstone; see {@link MessageBroker#publishTombstone(Topic, String)}. */
    void publishTombstone(Topic<?> topic, String key);

    /** Adds a message that is already encoded, such as an event. */
    void forward(EncodedMessage message);
}

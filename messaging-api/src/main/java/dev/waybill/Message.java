package dev.waybill;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * One delivery of a message. It may be kept, and read from any thread.
 *
 * @param <T> the payload type
 */
public interface Message<T> {

    /**
     * The payload, decoded afresh for each attempt. A handler's is already decoded and valid; a behaviour that asks
     * first gets the {@link CodecException} if there is one.
     */
    T payload();

    /**
     * Whether it has no body, and says that its key is deleted. Its {@link #payload()} throws a {@link CodecException}.
     */
    default boolean isTombstone() {
        return encoded().body() == null;
    }

    /**
     * The id, which stays the same through retries, dead letters and replay. Another producer's message that has none
     * gets one derived from its position.
     */
    String id();

    /** The key, read as UTF-8. */
    Optional<String> key();

    /** The publisher's own headers, read as UTF-8. Of a repeated name, the last value. */
    Map<String, String> headers();

    /** A CloudEvents attribute or extension, such as {@code type} or {@code source}. */
    Optional<String> attribute(String name);

    /**
     * Which attempt this is, from 1. When another instance takes over, the count starts again from the last durable
     * retry.
     */
    int attempt();

    /** When it was published. */
    Instant time();

    /** The flow that it belongs to. A message that starts a flow has its own id here. */
    String correlationId();

    /** The id of the message whose handling published this one. */
    Optional<String> causationId();

    /** The name of the topic, or of the endpoint for a request. */
    String topic();

    /** The group that it was delivered to; empty for a broadcast and for a request. */
    Optional<String> group();

    /** Where the broker holds this copy, on brokers that say. */
    Optional<Position> position();

    /** The stored form, with the original bytes and headers. */
    EncodedMessage encoded();
}

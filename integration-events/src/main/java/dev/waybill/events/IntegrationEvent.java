package dev.waybill.events;

import dev.waybill.Message;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * One delivery of an event. Its payload is upcast and parsed, while {@link #encoded()} is what was published. Being a
 * message, it can be passed to {@link dev.waybill.PublishOptions#causedBy}.
 *
 * @param <T> the payload type
 */
public sealed interface IntegrationEvent<T> extends Message<T> permits ReceivedEvent {

    /** The type's name. */
    String type();

    /** The version of {@link #payload()}, which is the consumer's current one. */
    int version();

    /** The version that was published, or that an untyped message was adopted as. */
    int publishedVersion();

    /** The aggregate that it is about, if the publisher said. */
    Optional<String> aggregateId();

    /** The version that it brought its aggregate to, if the publisher said. */
    OptionalLong aggregateVersion();
}

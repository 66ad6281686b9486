package dev.waybill;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * What one message carries besides its payload. A value that breaks a rule is refused at once, with
 * {@link InvalidMessageException}.
 */
public sealed interface PublishOptions permits PublishOptionsValue {

    /** A fresh id, the topic's own key and no headers. */
    static PublishOptions defaults() {
        return PublishOptionsValue.DEFAULTS;
    }

    /** Sets the id, of up to 256 bytes, in place of a fresh UUIDv7. */
    PublishOptions id(String id);

    /** The id, if one was set. */
    Optional<String> id();

    /** Sets the key on a keyed topic: text of 1 to 1,024 bytes. */
    PublishOptions key(String key);

    /** The key, if one was set. */
    Optional<String> key();

    /**
     * Sets a header. A name is up to 128 ASCII letters, digits, {@code .}, {@code -} and {@code _}, and a value is any
     * Unicode text. A message takes 64 headers, of 32 KiB in all.
     */
    PublishOptions header(String name, String value);

    /** Sets several headers. */
    default PublishOptions headers(Map<String, String> headers) {
        PublishOptions options = this;
        for (Map.Entry<String, String> header : headers.entrySet()) {
            options = options.header(header.getKey(), header.getValue());
        }
        return options;
    }

    /** The headers. */
    Map<String, String> headers();

    /**
     * Sets a CloudEvents attribute: {@code type}, {@code source}, {@code subject}, {@code dataschema} or an extension.
     */
    PublishOptions attribute(String name, String value);

    /** The attributes. */
    Map<String, String> attributes();

    /** Sets the correlation id, in place of the one that a publish inside a handler inherits. */
    PublishOptions correlationId(String id);

    /** The correlation id, if one was set. */
    Optional<String> correlationId();

    /**
     * Makes this message a consequence of another, as a publish on a handler's own thread is already. It inherits the
     * correlation id, unless one is set.
     */
    PublishOptions causedBy(Message<?> cause);

    /**
     * The message given to {@link #causedBy}. An egress behaviour also finds here the one being handled or answered.
     */
    Optional<Message<?>> cause();

    /** Its id. */
    default Optional<String> causationId() {
        return cause().map(Message::id);
    }

    /**
     * Keeps the message from the topic for that long, up to 30 days. It is never early, as far as the clocks of the
     * instances agree, and it has left its key's order. The publish returns once the broker holds it, with no position.
     */
    PublishOptions delay(Duration delay);

    /** As {@link #delay}, until a time. One that has passed means now. */
    PublishOptions deliverAt(Instant time);

    /**
     * When a message that is published at that time is due, if that is later.
     *
     * @throws InvalidMessageException if it is more than 30 days later
     */
    Optional<Instant> due(Instant published);

    /**
     * Has the message {@linkplain Expiry expire} that long after it is published, or after it is due if it is delayed.
     */
    PublishOptions ttl(Duration ttl);

    /** As {@link #ttl}, at a time. */
    PublishOptions expiresAt(Instant time);

    /** When a message that is published at that time expires, if it does. */
    Optional<Instant> expiry(Instant published);

    /**
     * Compresses this message, on a broker with {@link Capability#COMPRESSION}, whatever its topic says. A delayed one
     * is stored as whoever relays it describes the topic.
     */
    PublishOptions compression(Compression compression);

    /** The compression, if one was set. */
    Optional<Compression> compression();
}

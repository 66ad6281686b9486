package dev.waybill;

import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message as brokers store it, ready to be {@linkplain MessageBroker#forward forwarded} to any of them. It keeps
 * another producer's binary key and repeated headers. CloudEvents attributes are among the headers, as
 * {@code ce_<name>} and {@code content-type}.
 *
 * <p>The arrays are shared, not copied, and nobody may change them.
 */
public final class EncodedMessage {
    private final Topic<?> topic;
    private final String id;
    private final byte @Nullable [] key;
    private final byte @Nullable [] body;
    private final List<Header> headers;

    /** Rebuilds a message from its parts. */
    public EncodedMessage(
            Topic<?> topic, String id, byte @Nullable [] key, byte @Nullable [] body, List<Header> headers) {
        this.topic = requireNonNull(topic, "topic");
        this.id = requireNonNull(id, "id");
        this.key = key;
        this.body = body;
        this.headers = List.copyOf(headers);
    }

    /** Where it goes. Its type, codec and validator no longer matter. */
    public Topic<?> topic() {
        return topic;
    }

    /** The id, which forwarding keeps. */
    public String id() {
        return id;
    }

    /** The key, or null if there is none. */
    public byte @Nullable [] key() {
        return key;
    }

    /** The body, or null for a tombstone. */
    public byte @Nullable [] body() {
        return body;
    }

    /** Every header, in order. */
    public List<Header> headers() {
        return headers;
    }

    /** The same message for another topic. */
    public EncodedMessage to(Topic<?> other) {
        return new EncodedMessage(other, id, key, body, headers);
    }

    /** The same message with another body. */
    public EncodedMessage withBody(byte[] other) {
        return new EncodedMessage(topic, id, key, requireNonNull(other, "body"), headers);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof EncodedMessage that
                && topic.name().equals(that.topic.name())
                && id.equals(that.id)
                && Arrays.equals(key, that.key)
                && Arrays.equals(body, that.body)
                && headers.equals(that.headers);
    }

    @Override
    public int hashCode() {
        return id.hashCode();
    }

    @Override
    public String toString() {
        return "message " + quote(id) + " for " + topic.name();
    }
}

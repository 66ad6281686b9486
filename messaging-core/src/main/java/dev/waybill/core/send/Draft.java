package dev.waybill.core.send;

import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.waybill.Header;
import dev.waybill.InvalidMessageException;
import dev.waybill.Outgoing;
import dev.waybill.PublishOptions;
import dev.waybill.Topic;
import dev.waybill.core.wire.Ids;
import dev.waybill.spi.Text;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message that has yet to pass the egress behaviours and the codec.
 *
 * @param payload null for a tombstone
 * @param millis when it was published
 * @param freshId the id that it has unless the options give one
 * @param key the key as given or derived, or null on an unkeyed topic
 * @param own headers of Waybill's, which behaviours do not see
 * @param <T> the payload type
 */
public record Draft<T>(
        Outgoing.Kind kind,
        Topic<T> topic,
        @Nullable T payload,
        long millis,
        String freshId,
        @Nullable String key,
        PublishOptions options,
        List<Header> own) {
    private static final int MAX_KEY_BYTES = 1024;

    /**
     * A draft whose key is checked, and whose cause is the message that this thread is handling.
     *
     * @throws InvalidMessageException if the key does not suit the topic
     */
    public static <T> Draft<T> of(
            Outgoing.Kind kind, Topic<T> topic, T payload, PublishOptions options, List<Header> own, long millis) {
        requireNonNull(payload, "payload");
        return new Draft<>(
                kind,
                topic,
                payload,
                millis,
                Ids.next(millis),
                key(topic, payload, options),
                HandlerScope.inherit(options),
                own);
    }

    /** The draft of a tombstone for the key in the options. */
    static <T> Draft<T> tombstone(Topic<T> topic, PublishOptions options, long millis) {
        if (!topic.isKeyed()) {
            throw new InvalidMessageException(
                    "A tombstone deletes a key, and the topic %s is unkeyed. Describe it with keyed()."
                            .formatted(topic.name()));
        }
        return new Draft<>(
                Outgoing.Kind.PUBLISH,
                topic,
                null,
                millis,
                Ids.next(millis),
                key(topic, null, options),
                HandlerScope.inherit(options),
                List.of());
    }

    String id() {
        return options.id().orElse(freshId);
    }

    /** The time to store: none if the id carries it. */
    @Nullable
    Instant time() {
        return id().equals(freshId) ? null : Instant.ofEpochMilli(millis);
    }

    /** The draft as the behaviours see it. */
    Outgoing outgoing(boolean encodedOnly) {
        PublishOptions filled = options.id(id());
        return new Outgoing(kind, topic.name(), payload, key == null ? filled : filled.key(key), encodedOnly);
    }

    /** The draft as the behaviours have left it. */
    @SuppressWarnings("unchecked") // A payload of another type fails in the codec.
    Draft<T> changedTo(Outgoing message) {
        T changed = (T) message.payload();
        return new Draft<>(
                kind, topic, changed, millis, freshId, key(topic, changed, message.options()), message.options(), own);
    }

    private static <T> @Nullable String key(Topic<T> topic, @Nullable T payload, PublishOptions options) {
        String key = options.key().orElse(null);
        if (!topic.isKeyed()) {
            if (key != null) {
                throw new InvalidMessageException(
                        "The topic %s is unkeyed, so a key would give no order. Describe it with keyed(), or leave the key out."
                                .formatted(topic.name()));
            }
            return null;
        }
        if (key == null && payload != null && topic.keyFunction().isPresent()) {
            key = topic.keyFunction().get().apply(payload);
        }
        if (key == null || key.isEmpty()) {
            throw new InvalidMessageException(
                    "The topic %s is keyed, and this message has no key. Have keyedBy(...) return one, or set PublishOptions.key(...)."
                            .formatted(topic.name()));
        }
        if (Text.utf8Length("the key", key) > MAX_KEY_BYTES) {
            throw new InvalidMessageException("The key %s is longer than %d bytes. Use a shorter one, or a hash of it."
                    .formatted(quote(key), MAX_KEY_BYTES));
        }
        return key;
    }
}

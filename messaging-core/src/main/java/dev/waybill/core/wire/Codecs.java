package dev.waybill.core.wire;

import static java.util.Objects.requireNonNull;

import dev.waybill.Codec;
import dev.waybill.CodecException;
import dev.waybill.CodecFactory;
import dev.waybill.EncodedMessage;
import dev.waybill.Topic;
import dev.waybill.TypeToken;
import dev.waybill.core.runtime.Failures;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Finds each topic's codec, and calls codecs so that whatever they throw is a {@link CodecException}. */
public final class Codecs {
    private final CodecFactory factory;
    private final UnaryOperator<EncodedMessage> toBinary;
    private final ConcurrentMap<TypeToken<?>, Codec<?>> byType = new ConcurrentHashMap<>();

    /**
     * The codecs of one broker.
     *
     * @param toBinary reads structured-mode events
     */
    public Codecs(CodecFactory factory, UnaryOperator<EncodedMessage> toBinary) {
        this.factory = factory;
        this.toBinary = toBinary;
    }

    /** The topic's own codec, or else the broker's for its type. */
    @SuppressWarnings("unchecked") // Each codec is stored under the token that it was made for.
    public <T> Codec<T> of(Topic<T> topic) {
        if (topic.codec().isPresent()) {
            return topic.codec().get();
        }
        Codec<?> known = byType.get(topic.type());
        return (Codec<T>) (known != null ? known : byType.computeIfAbsent(topic.type(), factory::codecFor));
    }

    /** What is needed to read a topic's deliveries. */
    public Envelope.Source source(Topic<?> topic, Optional<String> group) {
        return new Envelope.Source(topic, group, of(topic), false, toBinary);
    }

    /** Encodes a payload. */
    public static <T> byte[] encode(Codec<T> codec, T payload, Topic<?> topic) {
        try {
            return requireNonNull(codec.encode(payload), "the codec returned null");
        } catch (Exception | StackOverflowError e) {
            throw new CodecException(
                    "A payload for %s cannot be encoded: %s".formatted(topic.name(), Failures.message(e)), e);
        }
    }

    /** Decodes a body. */
    public static <T> T decode(Codec<T> codec, byte @Nullable [] body, Topic<?> topic) {
        if (body == null) {
            throw new CodecException(
                    "A message on %s has no body to decode. A handler that expects tombstones asks isTombstone() first."
                            .formatted(topic.name()),
                    null);
        }
        try {
            return requireNonNull(codec.decode(body), "the codec returned null");
        } catch (Exception | StackOverflowError e) {
            throw new CodecException(
                    "A message on %s cannot be decoded: %s".formatted(topic.name(), Failures.message(e)), e);
        }
    }
}

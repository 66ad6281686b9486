package dev.waybill;

import java.util.Optional;
import java.util.function.Function;

/**
 * Describes a topic: its name, payload type, keying, codec and validator. Making one contacts no broker. A topic is
 * keyed or unkeyed for life, and every descriptor of it must agree.
 *
 * @param <T> the payload type
 */
public sealed interface Topic<T> extends Topics<T> permits TopicValue {

    /**
     * An unkeyed topic that uses the broker's codec.
     *
     * @param name up to 255 ASCII letters, digits, {@code .}, {@code -} and {@code _}, not starting with
     *     {@code waybill.}
     */
    static <T> Topic<T> of(String name, Class<T> type) {
        return of(name, TypeToken.of(type));
    }

    /** An unkeyed topic with a generic payload, such as {@code new TypeToken<List<Order>>() {}}. */
    static <T> Topic<T> of(String name, TypeToken<T> type) {
        return TopicValue.of(name, type);
    }

    /** An unkeyed topic whose payloads are the message bodies themselves. */
    static Topic<byte[]> bytes(String name) {
        return of(name, byte[].class).codec(Codec.bytes());
    }

    /** An unkeyed topic of UTF-8 text. */
    static Topic<String> text(String name) {
        return of(name, String.class).codec(Codec.text());
    }

    /** Makes the topic keyed, deriving each key from the payload unless a publish gives one. */
    Topic<T> keyedBy(Function<? super T, String> key);

    /** Makes the topic keyed, with the key given by each publish: {@link PublishOptions#key}. */
    Topic<T> keyed();

    /** The partitions to create it with, 8 by default. An existing topic keeps those it has. */
    Topic<T> partitions(int count);

    /** The partitions to create it with. */
    int partitions();

    /** Uses this codec instead of the broker's. */
    Topic<T> codec(Codec<T> codec);

    /** Uses the factory's codec for this topic's type instead of the broker's. */
    default Topic<T> codec(CodecFactory codecs) {
        return codec(codecs.codecFor(type()));
    }

    /** The topic's own codec, if it has one. */
    Optional<Codec<T>> codec();

    /**
     * Checks each payload on publish and on consume, after any validator added earlier. Once a broker has used this
     * descriptor, it also checks what other descriptors publish to the same name.
     */
    default Topic<T> validatedBy(Validator<? super T> validator) {
        return validatedByAsync(AsyncValidator.of(validator));
    }

    /** As {@link #validatedBy}, for a check that completes later. */
    Topic<T> validatedByAsync(AsyncValidator<? super T> validator);

    /** Switches validation off for this descriptor: its own, and any that is bound to its name. */
    Topic<T> unvalidated();

    /** Lets a publish succeed on a broker that discards it because no group exists. */
    Topic<T> allowingNoSubscribers();

    /** Compresses what is published through this descriptor, on a broker with {@link Capability#COMPRESSION}. */
    Topic<T> compression(Compression compression);

    /** The compression, if one was set. */
    Optional<Compression> compression();

    /** The name. */
    String name();

    /** The payload type. */
    TypeToken<T> type();

    /** Whether messages have keys. */
    boolean isKeyed();

    /** The function given to {@link #keyedBy}. */
    Optional<Function<? super T, String>> keyFunction();

    /** All of this descriptor's validators as one. */
    Optional<AsyncValidator<T>> validator();

    /** Whether {@link #unvalidated()} was asked for. */
    boolean isUnvalidated();

    /** Whether {@link #allowingNoSubscribers()} was asked for. */
    boolean allowsNoSubscribers();
}

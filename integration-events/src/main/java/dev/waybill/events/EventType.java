package dev.waybill.events;

import dev.waybill.Codec;
import dev.waybill.CodecFactory;
import dev.waybill.Compression;
import dev.waybill.Topic;
import dev.waybill.TypeToken;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/**
 * The contract of one kind of event: its name, its current version, its topic, and how to read older versions. It is
 * immutable, and making one contacts no broker. Types that share a topic must agree on whether it is keyed.
 *
 * @param <T> the payload type of the current version
 */
public sealed interface EventType<T> permits EventTypeValue {

    /**
     * Starts a contract.
     *
     * @param name such as {@code order.placed}: up to 255 characters, with no spaces or control characters
     * @param version the current version, from 1
     */
    static <T> Unrouted<T> of(String name, int version, Class<T> type) {
        return of(name, version, TypeToken.of(type));
    }

    /** Starts a contract with a generic payload. */
    static <T> Unrouted<T> of(String name, int version, TypeToken<T> type) {
        return topic -> EventTypeValue.of(name, version, Topic.of(topic, type));
    }

    /** Makes the topic keyed. Events with one key are handled in publish order, whatever their types. */
    EventType<T> keyedBy(Function<? super T, String> key);

    /** Makes the topic keyed, with the key given by each publish. */
    EventType<T> keyed();

    /** The partitions to create the topic with; see {@link Topic#partitions(int)}. */
    EventType<T> partitions(int count);

    /** Lets a publish succeed on a broker that discards it because no group exists. */
    EventType<T> allowingNoSubscribers();

    /** Compresses the events that are published through this contract; see {@link Topic#compression(Compression)}. */
    EventType<T> compression(Compression compression);

    /** Uses this codec for the current version, instead of the broker's. Older versions are not affected. */
    EventType<T> codec(Codec<T> codec);

    /** Uses the factory's codecs for every version, instead of the broker's. */
    EventType<T> codec(CodecFactory codecs);

    /** Publishes each event with the id of the aggregate that it is about. */
    EventType<T> aggregate(Function<? super T, String> id);

    /** Publishes each event with its aggregate's id, and the version that the event brought the aggregate to. */
    EventType<T> aggregate(Function<? super T, String> id, ToLongFunction<? super T> version);

    /**
     * Reads an older version, and converts it to the one after it. Upcasters chain, and may be declared in any order.
     * {@link EventGroup#on} refuses a chain with a gap.
     *
     * @param toNext returns the payload of version {@code from + 1}
     */
    default <O> EventType<T> upcasting(int from, Class<O> type, Step<? super O, ?> toNext) {
        return upcasting(from, TypeToken.of(type), toNext);
    }

    /** As {@link #upcasting(int, Class, Step)}, for a generic payload. */
    <O> EventType<T> upcasting(int from, TypeToken<O> type, Step<? super O, ?> toNext);

    /**
     * Checks or normalizes each payload on the consumer, after upcasting and after any step added earlier. It never
     * runs on publish. If it throws, the event is rejected for good.
     */
    EventType<T> parsedBy(Step<? super T, ? extends T> parse);

    /**
     * Reads the topic's untyped messages, such as those of a plain publish, as that version of this type. So too an
     * event of this type that states no version. In a group, one type on each topic may adopt.
     */
    EventType<T> adoptingUntyped(int asVersion);

    /** The name, which travels as the CloudEvents {@code type}. */
    String name();

    /** The current version. */
    int version();

    /** The topic, for dead letters and for declaring groups. What is published to it directly is untyped. */
    Topic<T> topic();

    /**
     * A contract that has no topic yet.
     *
     * @param <T> the payload type
     */
    interface Unrouted<T> {

        /** Puts the events on that topic, which other types may share. */
        EventType<T> on(String topic);
    }

    /**
     * Converts a payload. It runs on the handler's thread, once for each attempt.
     *
     * @param <A> what it takes
     * @param <B> what it gives, which is never null
     */
    @FunctionalInterface
    interface Step<A, B> {

        /** Converts a payload, or throws to reject the event. */
        B apply(A payload) throws Exception;
    }
}

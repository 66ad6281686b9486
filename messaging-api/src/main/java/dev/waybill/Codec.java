package dev.waybill;

import static java.util.Objects.requireNonNull;

/**
 * Turns payloads of one type into message bodies and back. It is called from many threads at once. The type always
 * comes from the descriptor; nothing in a message chooses a class.
 *
 * @param <T> the payload type
 */
public interface Codec<T> {

    /** Bodies as they are. Each side gets its own copy. */
    static Codec<byte[]> bytes() {
        return PlainCodec.BYTES;
    }

    /** UTF-8 text. Malformed input is refused. */
    static Codec<String> text() {
        return PlainCodec.TEXT;
    }

    /** A codec made of two functions. */
    static <T> Codec<T> of(String contentType, Step<T, byte[]> encode, Step<byte[], T> decode) {
        return new PlainCodec<>(requireNonNull(contentType), requireNonNull(encode), requireNonNull(decode));
    }

    /** The media type of the bodies, such as {@code application/json}. */
    String contentType();

    /** Encodes a payload into an array that the codec does not touch again. */
    byte[] encode(T payload) throws Exception;

    /** Decodes a body, which it must not change. A message that makes it throw is dead-lettered at once. */
    T decode(byte[] body) throws Exception;

    /**
     * One direction of a codec.
     *
     * @param <A> what it takes
     * @param <B> what it gives
     */
    @FunctionalInterface
    interface Step<A, B> {
        /** Converts a value. */
        B apply(A value) throws Exception;
    }
}

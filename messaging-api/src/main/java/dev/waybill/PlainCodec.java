package dev.waybill;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.Arrays;

record PlainCodec<T>(String contentType, Step<T, byte[]> encoder, Step<byte[], T> decoder) implements Codec<T> {

    static final Codec<byte[]> BYTES = new PlainCodec<>("application/octet-stream", byte[]::clone, byte[]::clone);

    static final Codec<String> TEXT = new PlainCodec<>(
            "text/plain; charset=utf-8",
            text -> {
                ByteBuffer bytes = UTF_8.newEncoder().encode(CharBuffer.wrap(text));
                return Arrays.copyOf(bytes.array(), bytes.limit());
            },
            body -> UTF_8.newDecoder().decode(ByteBuffer.wrap(body)).toString());

    @Override
    public byte[] encode(T payload) throws Exception {
        return encoder.apply(payload);
    }

    @Override
    public T decode(byte[] body) throws Exception {
        return decoder.apply(body);
    }
}

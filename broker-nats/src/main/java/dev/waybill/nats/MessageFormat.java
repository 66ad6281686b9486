package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.Header;
import dev.waybill.spi.Frame;
import dev.waybill.spi.HeaderDialect;
import io.nats.client.impl.Headers;
import java.io.ByteArrayOutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Maps a frame to and from a NATS message. This is part of the stored format.
 *
 * <p>Escaping can treble the headers, and the server takes only 64 KiB of them. When they would not fit, the whole
 * frame goes unescaped into the body, and {@code waybill-spilled} gives the number of its headers.
 */
final class MessageFormat {
    /** The most by which a message exceeds its {@link Frame#size()}. */
    static final int OVERHEAD = 128;

    private static final int MOST_HEADER_BYTES = 65_535;
    private static final String SPILLED = "waybill-spilled";
    private static final String KEY = "ce-partitionkey";
    private static final String CONTENT_TYPE = "content-type";
    private static final int NULL = -1;

    /** The server acts on its own headers: a copy that kept {@code Nats-Msg-Id} would be dropped as a duplicate. */
    private static final HeaderDialect DIALECT = new HeaderDialect(
            "ce-",
            HeaderDialect.Values.ASCII,
            name -> name.regionMatches(true, 0, "Nats-", 0, "Nats-".length()) || name.equals(SPILLED));

    private MessageFormat() {}

    /** What to publish. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Native(Headers headers, byte[] body) {}

    /** @param maxBytes what the headers and the body may come to */
    static Native write(Frame frame, int maxBytes) {
        HeaderBlock headers = new HeaderBlock();
        byte[] body = DIALECT.write(frame, headers::append);
        int length = headers.serializedLength();
        return length <= MOST_HEADER_BYTES && length + body.length <= maxBytes
                ? new Native(headers, body)
                : spill(frame);
    }

    /**
     * Reads any bytes at all.
     *
     * @param block starts with the header block as the server has it
     * @param length how long that block is; 0 if there is none
     */
    static Frame read(byte[] block, int length, byte[] body) {
        byte[] key = null;
        Header contentType = null;
        for (HeaderLines line = new HeaderLines(block, length); line.advance(); ) {
            if (line.isNamed(CONTENT_TYPE)) {
                contentType = line.header();
            } else if (line.isNamed(KEY) && key == null && line.hasPlainValue()) {
                key = line.value();
            } else if (line.isNamed(KEY) || line.nameStartsWith("ce_") || line.nameStartsWith("waybill-")) {
                return readInFull(block, length, body);
            }
        }
        return new Skimmed(block, length, key, contentType, body);
    }

    private static Frame readInFull(byte[] block, int length, byte[] body) {
        List<Header> headers = new ArrayList<>(8);
        for (HeaderLines line = new HeaderLines(block, length); line.advance(); ) {
            headers.add(line.header());
        }
        if (headers.size() == 1 && headers.get(0).name().equals(SPILLED)) {
            try {
                return unspill(body, Integer.parseInt(headers.get(0).text()));
            } catch (IllegalArgumentException | BufferUnderflowException e) {
                // Another producer's use of the name, which makes it a header like any other.
            }
        }
        return DIALECT.read(body, headers);
    }

    /** The key, each name and value, and the body, each after its length as four bytes, or -1 for none. */
    private static Native spill(Frame frame) {
        ByteArrayOutputStream out = new ByteArrayOutputStream(frame.size() + OVERHEAD);
        put(out, frame.key());
        for (Header header : frame.headers()) {
            put(out, header.name().getBytes(UTF_8));
            put(out, header.value());
        }
        put(out, frame.body());
        return new Native(
                new Headers().put(SPILLED, Integer.toString(frame.headers().size())), out.toByteArray());
    }

    private static void put(ByteArrayOutputStream out, byte @Nullable [] bytes) {
        out.writeBytes(ByteBuffer.allocate(Integer.BYTES)
                .putInt(bytes == null ? NULL : bytes.length)
                .array());
        if (bytes != null) {
            out.writeBytes(bytes);
        }
    }

    private static Frame unspill(byte[] spilled, int count) {
        ByteBuffer in = ByteBuffer.wrap(spilled);
        byte[] key = take(in);
        List<Header> headers = new ArrayList<>();
        while (headers.size() < count) {
            headers.add(new Header(new String(requireNonNullElse(take(in), new byte[0]), UTF_8), take(in)));
        }
        byte[] body = take(in);
        if (in.hasRemaining()) {
            throw new IllegalArgumentException();
        }
        return new Spilled(key, body, headers);
    }

    private static byte @Nullable [] take(ByteBuffer in) {
        int length = in.getInt();
        if (length == NULL) {
            return null;
        }
        if (length < 0 || length > in.remaining()) {
            throw new BufferUnderflowException();
        }
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Spilled(byte @Nullable [] key, byte @Nullable [] body, List<Header> headers) implements Frame {}

    /** An ordinary message, whose headers are read only if somebody asks for more than its content type. */
    private static final class Skimmed implements Frame {
        private final byte[] block;
        private final byte @Nullable [] key;
        private final @Nullable Header contentType;
        private final byte[] body;
        private volatile @Nullable List<Header> headers;

        Skimmed(byte[] block, int length, byte @Nullable [] key, @Nullable Header contentType, byte[] body) {
            this.block = Arrays.copyOf(block, length);
            this.key = key;
            this.contentType = contentType;
            this.body = body;
        }

        @Override
        public byte @Nullable [] key() {
            return key;
        }

        @Override
        public byte[] body() {
            return body;
        }

        @Override
        public List<Header> headers() {
            List<Header> read = headers;
            if (read == null) {
                read = readInFull(block, block.length, body).headers();
                headers = read;
            }
            return read;
        }

        @Override
        public @Nullable Header header(String name) {
            return name.equalsIgnoreCase(CONTENT_TYPE) ? contentType : Frame.super.header(name);
        }

        @Override
        public int size() {
            return block.length + body.length;
        }
    }
}

package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.Header;
import dev.waybill.spi.Frame;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Maps a frame to and from a stream entry's fields, and a channel's message. This is part of the stored format. */
final class EntryFormat {
    private static final byte[] BODY = "body".getBytes(UTF_8);
    private static final byte[] HEADERS = "waybill-headers".getBytes(UTF_8);
    private static final byte END_OF_HEADERS = '\n';

    private EntryFormat() {}

    /** A frame in its parts. */
    @SuppressWarnings("ArrayRecordComponent") // As the port has them.
    record Content(byte @Nullable [] key, byte @Nullable [] body, List<Header> headers) implements Frame {}

    /** Names and values in turn. A tombstone has no body field. */
    static List<byte[]> toFields(Frame frame) {
        byte[] body = frame.body();
        return body == null
                ? List.of(HEADERS, PackedFrame.pack(frame))
                : List.of(BODY, body, HEADERS, PackedFrame.pack(frame));
    }

    /** Reads any entry at all, and loses none of its fields. */
    static Frame fromFields(List<byte[]> fields) {
        byte[] body = null;
        byte[] packed = null;
        List<Header> others = new ArrayList<>(0);
        for (int i = 0; i < fields.size(); i += 2) {
            byte[] name = fields.get(i);
            byte[] value = fields.get(i + 1);
            if (body == null && Arrays.equals(name, BODY)) {
                body = value;
            } else if (packed == null && Arrays.equals(name, HEADERS)) {
                packed = value;
            } else {
                others.add(new Header(new String(name, UTF_8), value));
            }
        }
        if (body == null && packed == null) {
            return asJson(others);
        }
        Frame own = new PackedFrame(body, packed == null ? new byte[0] : packed);
        if (others.isEmpty()) {
            return own;
        }
        others.addAll(0, own.headers());
        return new Content(own.key(), body, others);
    }

    /** The packed headers, and then a line feed and the body unless it is a tombstone. */
    static byte[] toMessage(Frame frame) {
        byte[] packed = PackedFrame.pack(frame);
        byte[] body = frame.body();
        return body == null
                ? packed
                : ByteBuffer.allocate(packed.length + 1 + body.length)
                        .put(packed)
                        .put(END_OF_HEADERS)
                        .put(body)
                        .array();
    }

    static Frame fromMessage(byte[] message) {
        int end = 0;
        while (end < message.length && message[end] != END_OF_HEADERS) {
            end++;
        }
        byte[] body = end == message.length ? null : Arrays.copyOfRange(message, end + 1, message.length);
        return new PackedFrame(body, Arrays.copyOf(message, end));
    }

    /** An object of strings. What that cannot hold exactly, a repeated name or a binary value, stays a header. */
    private static Content asJson(List<Header> fields) {
        StringJoiner object = new StringJoiner(",", "{", "}");
        Set<String> names = new HashSet<>();
        List<Header> headers = new ArrayList<>(List.of(Header.of("content-type", "application/json")));
        for (Header field : fields) {
            String text = field.text();
            if (Arrays.equals(text.getBytes(UTF_8), field.value()) && names.add(field.name())) {
                object.add(jsonString(field.name()) + ":" + jsonString(text));
            } else {
                headers.add(field);
            }
        }
        return new Content(null, object.toString().getBytes(UTF_8), headers);
    }

    private static String jsonString(String text) {
        StringBuilder out = new StringBuilder(text.length() + 2).append('"');
        text.chars().forEach(c -> {
            if (c < ' ') {
                out.append("\\u%04x".formatted(c));
            } else {
                out.append(c == '"' || c == '\\' ? "\\" : "").append((char) c);
            }
        });
        return out.append('"').toString();
    }
}

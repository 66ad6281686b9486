package dev.waybill.spi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.Header;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Any headers as one line of printable ASCII: {@code name=value&name=value}. A name alone has a null value. Spaces,
 * {@code %}, {@code &}, {@code =} and bytes outside printable ASCII are written as {@code %XX}. This is part of the
 * stored format.
 */
public final class PackedHeaders {
    private static final HexFormat HEX = HexFormat.of().withUpperCase();
    private static final boolean[] PLAIN = plainExcept("%&=");

    private PackedHeaders() {}

    /** Packs headers, keeping their order. */
    public static byte[] pack(List<Header> headers) {
        int most = 0;
        for (Header header : headers) {
            byte[] value = header.value();
            most += 2 + header.name().length() + (value == null ? 0 : value.length);
        }
        ByteBuffer line = ByteBuffer.allocate(most);
        for (Header header : headers) {
            byte[] name = header.name().getBytes(UTF_8);
            byte[] value = header.value();
            line = put(name, line).put((byte) (value == null ? '&' : '='));
            if (value != null) {
                line = put(value, line).put((byte) '&');
            }
        }
        return Arrays.copyOf(line.array(), Math.max(0, line.position() - 1));
    }

    /** Appends, to a larger buffer if escapes need one. Room for the separator that follows is kept. */
    private static ByteBuffer put(byte[] bytes, ByteBuffer line) {
        byte[] text = isPlain(bytes, PLAIN) ? bytes : escape(bytes, PLAIN).getBytes(ISO_8859_1);
        ByteBuffer roomy = line.remaining() > text.length
                ? line
                : ByteBuffer.allocate(2 * line.capacity() + text.length + 1).put(line.flip());
        return roomy.put(text);
    }

    /** Unpacks any bytes at all. A {@code %} that starts no escape stands for itself. */
    public static List<Header> unpack(byte[] packed) {
        List<Header> headers = new ArrayList<>();
        String line = new String(packed, ISO_8859_1);
        for (int start = 0, end; start < packed.length; start = end + 1) {
            end = line.indexOf('&', start);
            end = end < 0 ? packed.length : end;
            int equals = start;
            while (equals < end && packed[equals] != '=') {
                equals++;
            }
            String name = new String(unescape(packed, start, equals), UTF_8);
            headers.add(new Header(name, equals == end ? null : unescape(packed, equals + 1, end)));
        }
        return headers;
    }

    /** A table of the printable ASCII characters other than a space and these. */
    static boolean[] plainExcept(String special) {
        boolean[] plain = new boolean[256];
        IntStream.rangeClosed('!', '~').forEach(c -> plain[c] = special.indexOf(c) < 0);
        return plain;
    }

    static boolean isPlain(byte[] bytes, boolean[] plain) {
        for (byte b : bytes) {
            if (!plain[b & 0xFF]) {
                return false;
            }
        }
        return true;
    }

    static String escape(byte[] bytes, boolean[] plain) {
        StringBuilder out = new StringBuilder();
        for (byte b : bytes) {
            if (plain[b & 0xFF]) {
                out.append((char) b);
            } else {
                HEX.toHexDigits(out.append('%'), b);
            }
        }
        return out.toString();
    }

    static byte[] unescape(byte[] text, int start, int end) {
        byte[] out = Arrays.copyOfRange(text, start, end);
        int length = 0;
        for (int i = start; i < end; i++) {
            if (text[i] == '%'
                    && i + 2 < end
                    && HexFormat.isHexDigit(text[i + 1])
                    && HexFormat.isHexDigit(text[i + 2])) {
                out[length++] = (byte) (HexFormat.fromHexDigit(text[++i]) << 4 | HexFormat.fromHexDigit(text[++i]));
            } else {
                out[length++] = text[i];
            }
        }
        return length == out.length ? out : Arrays.copyOf(out, length);
    }
}

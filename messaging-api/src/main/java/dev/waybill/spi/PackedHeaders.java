package dev.waybill.spi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.Header;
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
        StringBuilder line = new StringBuilder(256);
        String separator = "";
        for (Header header : headers) {
            escape(header.name().getBytes(UTF_8), PLAIN, line.append(separator));
            byte[] value = header.value();
            if (value != null) {
                escape(value, PLAIN, line.append('='));
            }
            separator = "&";
        }
        return line.toString().getBytes(ISO_8859_1);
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

    static StringBuilder escape(byte[] bytes, boolean[] plain, StringBuilder out) {
        if (isPlain(bytes, plain)) {
            return out.append(new String(bytes, ISO_8859_1));
        }
        for (byte b : bytes) {
            if (plain[b & 0xFF]) {
                out.append((char) b);
            } else {
                HEX.toHexDigits(out.append('%'), b);
            }
        }
        return out;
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

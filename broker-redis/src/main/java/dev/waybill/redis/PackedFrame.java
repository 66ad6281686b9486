package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.waybill.Header;
import dev.waybill.spi.Frame;
import dev.waybill.spi.PackedHeaders;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A body with its key and headers on one line, the key first. This is part of the stored format. Most handlers never
 * ask for the headers, so they stay packed.
 */
final class PackedFrame implements Frame {
    private static final String KEY = "ce_partitionkey";

    private final byte @Nullable [] body;
    private final byte[] packed;
    private final String line;
    private final boolean escaped;
    private final byte @Nullable [] key;

    /** Where the headers start, after the key. */
    private final int start;

    PackedFrame(byte @Nullable [] body, byte[] packed) {
        this.body = body;
        this.packed = packed;
        this.line = new String(packed, ISO_8859_1);
        this.escaped = line.indexOf('%') >= 0;
        boolean keyed = line.startsWith(KEY) && endsName(KEY.length());
        int end = keyed ? endOfPair(0) : -1;
        this.key = keyed ? value(0, KEY.length(), end) : null;
        this.start = Math.min(end + 1, packed.length);
    }

    /** A key with no value keeps a first header of the same name from being taken for the key. */
    static byte[] pack(Frame frame) {
        List<Header> headers = frame.headers();
        if (frame.key() == null && (headers.isEmpty() || !headers.get(0).name().equals(KEY))) {
            return PackedHeaders.pack(headers);
        }
        List<Header> all = new ArrayList<>(headers.size() + 1);
        all.add(new Header(KEY, frame.key()));
        all.addAll(headers);
        return PackedHeaders.pack(all);
    }

    @Override
    public byte @Nullable [] key() {
        return key;
    }

    @Override
    public byte @Nullable [] body() {
        return body;
    }

    @Override
    public List<Header> headers() {
        return unpack(start, packed.length);
    }

    @Override
    public @Nullable Header header(String name) {
        if (escaped) { // A name may be escaped.
            return Frame.super.header(name);
        }
        for (int end = packed.length; end > start; ) {
            int pair = line.lastIndexOf('&', end - 1) + 1;
            if (line.regionMatches(true, pair, name, 0, name.length()) && endsName(pair + name.length())) {
                return new Header(
                        line.startsWith(name, pair) ? name : line.substring(pair, pair + name.length()),
                        value(pair, name.length(), end));
            }
            end = pair - 1;
        }
        return null;
    }

    private byte @Nullable [] value(int pair, int nameLength, int end) {
        if (escaped) {
            return unpack(pair, end).get(0).value();
        }
        return pair + nameLength == end ? null : Arrays.copyOfRange(packed, pair + nameLength + 1, end);
    }

    /** The line is held twice. */
    @Override
    public int size() {
        return (body == null ? 0 : body.length) + 2 * packed.length;
    }

    private boolean endsName(int index) {
        return index == packed.length || packed[index] == '=' || packed[index] == '&';
    }

    private int endOfPair(int from) {
        int end = line.indexOf('&', from);
        return end < 0 ? packed.length : end;
    }

    private List<Header> unpack(int from, int to) {
        return PackedHeaders.unpack(Arrays.copyOfRange(packed, from, to));
    }
}

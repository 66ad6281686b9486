package dev.waybill.spi;

import dev.waybill.Header;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The bytes of one message. Safe on any thread; nobody changes its arrays. */
public interface Frame {

    /** What {@link #size()} adds for each header, which covers the brokers' own framing. */
    int HEADER_OVERHEAD = 8;

    /** The key, or null if there is none. */
    byte @Nullable [] key();

    /** The body, or null for a tombstone. */
    byte @Nullable [] body();

    /** The headers in order, with CloudEvents attributes named {@code ce_<name>}. */
    List<Header> headers();

    /**
     * The last header of that name in any letter case, or null. Override it if that is cheaper than {@link #headers()}.
     */
    default @Nullable Header header(String name) {
        return Header.last(headers(), name);
    }

    /**
     * Whether it may have a header of that name with a value that passes a quick test. It is asked of every message,
     * and is mostly false. Override it if values are cheaper to look at than names.
     */
    default boolean mayHave(String name, Predicate<byte[]> value) {
        return header(name) != null;
    }

    /** About how many bytes it takes: the key, the body and the headers. */
    default int size() {
        return size(key(), body(), headers());
    }

    /** The {@link #size()} of a frame with these parts. */
    static int size(byte @Nullable [] key, byte @Nullable [] body, List<Header> headers) {
        int size = length(key) + length(body);
        for (Header header : headers) {
            size += HEADER_OVERHEAD + header.name().length() + length(header.value());
        }
        return size;
    }

    private static int length(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }
}

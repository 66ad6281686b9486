package dev.waybill.spi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.Header;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Maps a frame to and from a broker whose messages have a body and a map of text headers, and no key. This is part of
 * the stored format.
 *
 * <p>Attributes get the broker's CloudEvents prefix, and the key travels as the {@code partitionkey} attribute. What
 * the map cannot carry exactly (a repeated name, a null or binary value, a name or value that the broker forbids) is
 * {@linkplain PackedHeaders packed} into {@code waybill-packed}. A tombstone is an empty body with
 * {@code waybill-tombstone}.
 */
public final class HeaderDialect {
    private static final String ATTRIBUTE = "ce_";
    private static final String KEY = "ce_partitionkey";
    private static final String PACKED = "waybill-packed";
    private static final String TOMBSTONE = "waybill-tombstone";
    private static final int LONGEST_NAME = 200;
    private static final int MOST_IN_THE_MAP = 80;
    private static final int MOST_REMEMBERED = 1_000;
    private static final boolean[] BINDING_PLAIN = PackedHeaders.plainExcept("%\"");
    private static final Pattern NAME = Pattern.compile("[!-9;-~]{1," + LONGEST_NAME + "}");

    private final String prefix;
    private final Values values;
    private final Predicate<String> reserved;

    /** Each name's native form, or "" for one that is packed; and the way back. */
    private final Map<String, String> outward = new ConcurrentHashMap<>();

    private final Map<String, String> inward = new ConcurrentHashMap<>();

    /** What a broker's header values may hold. */
    public enum Values {
        /** Any Unicode text. */
        UNICODE,
        /** Printable ASCII with no space at either end. Attributes are percent-encoded to fit. */
        ASCII
    }

    /**
     * A broker's dialect. It is thread-safe.
     *
     * @param prefix starts each attribute's name, such as {@code ce-}
     * @param reserved picks the names that the broker would act on, which are packed
     */
    public HeaderDialect(String prefix, Values values, Predicate<String> reserved) {
        this.prefix = prefix;
        this.values = values;
        this.reserved = reserved;
    }

    /** Gives the frame's native headers to {@code out}, each name once, and returns its native body. */
    public byte[] write(Frame frame, BiConsumer<String, String> out) {
        List<Header> headers = frame.headers();
        byte[] key = frame.key();
        List<Header> packed = new ArrayList<>();
        if (key != null && !put(new Header(KEY, key), out)) {
            packed.add(new Header(KEY, key));
        }
        for (Header header : headers) {
            boolean isKey = key != null && header.name().equals(KEY);
            if (!isKey && (headers.size() > MOST_IN_THE_MAP || isRepeated(header, headers) || !put(header, out))) {
                packed.add(header);
            }
        }
        if (!packed.isEmpty()) {
            out.accept(PACKED, new String(PackedHeaders.pack(packed), ISO_8859_1));
        }
        byte[] body = frame.body();
        if (body == null) {
            out.accept(TOMBSTONE, "true");
        }
        return body == null ? new byte[0] : body;
    }

    /**
     * The frame that a native message holds.
     *
     * @param headers the native headers as they are, with text as UTF-8
     */
    public Frame read(byte[] body, List<Header> headers) {
        Read frame = new Read(body, headers.size());
        for (Header header : headers) {
            String name = header.name();
            byte[] value = header.value();
            if (value != null && name.equals(PACKED)) {
                PackedHeaders.unpack(value).forEach(frame::add);
            } else if (body.length == 0 && name.equals(TOMBSTONE)) {
                frame.body = null;
            } else if (name.regionMatches(true, 0, prefix, 0, prefix.length())) {
                byte[] plain = value == null || values == Values.UNICODE
                        ? value
                        : PackedHeaders.unescape(value, 0, value.length);
                frame.add(new Header(remembered(inward, name, this::neutralName), plain));
            } else {
                frame.add(header);
            }
        }
        return frame;
    }

    /** Returns false if the header must be packed. */
    private boolean put(Header header, BiConsumer<String, String> out) {
        String name = remembered(outward, header.name(), this::nativeName);
        byte[] value = header.value();
        String text = name.isEmpty() || value == null ? null : text(value, name.startsWith(prefix));
        if (text != null) {
            out.accept(name, text);
        }
        return text != null;
    }

    private @Nullable String text(byte[] value, boolean attribute) {
        if (PackedHeaders.isPlain(value, BINDING_PLAIN) && value.length > 0) {
            return new String(value, ISO_8859_1);
        }
        String text = new String(value, UTF_8);
        if (!Arrays.equals(text.getBytes(UTF_8), value)) {
            return null;
        }
        if (values == Values.UNICODE) {
            return text;
        }
        if (text.isEmpty()) {
            return null;
        }
        if (attribute) {
            return PackedHeaders.escape(value, BINDING_PLAIN);
        }
        return text.equals(text.strip()) && text.chars().allMatch(c -> c >= ' ' && c <= '~') ? text : null;
    }

    private String nativeName(String name) {
        String mapped = name.startsWith(ATTRIBUTE) ? prefix + name.substring(ATTRIBUTE.length()) : name;
        boolean readsBack =
                name.equals(mapped.regionMatches(true, 0, prefix, 0, prefix.length()) ? neutralName(mapped) : mapped);
        return readsBack
                        && NAME.matcher(mapped).matches()
                        && !name.equals(PACKED)
                        && !name.equals(TOMBSTONE)
                        && !reserved.test(mapped)
                ? mapped
                : "";
    }

    private String neutralName(String attribute) {
        return ATTRIBUTE + attribute.substring(prefix.length()).toLowerCase(Locale.ROOT);
    }

    private static String remembered(Map<String, String> known, String name, UnaryOperator<String> mapping) {
        String mapped = known.get(name);
        if (mapped == null) {
            mapped = mapping.apply(name);
            if (known.size() < MOST_REMEMBERED && name.length() <= LONGEST_NAME) {
                known.put(name, mapped);
            }
        }
        return mapped;
    }

    private static boolean isRepeated(Header header, List<Header> headers) {
        int count = 0;
        for (Header other : headers) {
            count += other.name().equals(header.name()) ? 1 : 0;
        }
        return count > 1;
    }

    private static final class Read implements Frame {
        private final List<Header> headers;
        private byte @Nullable [] key;
        private byte @Nullable [] body;

        Read(byte[] body, int headers) {
            this.body = body;
            this.headers = new ArrayList<>(headers);
        }

        void add(Header header) {
            if (key == null && header.value() != null && header.name().equals(KEY)) {
                key = header.value();
            } else {
                headers.add(header);
            }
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
            return headers;
        }
    }
}

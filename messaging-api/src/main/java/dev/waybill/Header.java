package dev.waybill;

import static dev.waybill.spi.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A header as it is stored: any name, and bytes or nothing as its value. Nobody may change the array. */
public final class Header {
    private final String name;
    private final byte @Nullable [] value;

    /** A header that takes over the array. */
    public Header(String name, byte @Nullable [] value) {
        this.name = requireNonNull(name, "name");
        this.value = value;
    }

    /** A header with UTF-8 text. */
    public static Header of(String name, String text) {
        return new Header(name, text.getBytes(UTF_8));
    }

    /** The last header of that name in any letter case, or null. */
    public static @Nullable Header last(List<Header> headers, String name) {
        for (int i = headers.size() - 1; i >= 0; i--) {
            Header header = headers.get(i);
            if (name.equalsIgnoreCase(header.name)) {
                return header;
            }
        }
        return null;
    }

    /** The name. */
    public String name() {
        return name;
    }

    /** The value, which only other producers leave null. */
    public byte @Nullable [] value() {
        return value;
    }

    /** The value read as UTF-8; empty if it is null. */
    public String text() {
        return value == null ? "" : new String(value, UTF_8);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Header that && name.equals(that.name) && Arrays.equals(value, that.value);
    }

    @Override
    public int hashCode() {
        return 31 * name.hashCode() + Arrays.hashCode(value);
    }

    /** Leaves the value out, since headers often carry tokens. */
    @Override
    public String toString() {
        return "header " + quote(name);
    }
}

package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.Header;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A cursor over a received header block, which may be any bytes at all. A line that has no colon is a name alone. */
final class HeaderLines {
    private final byte[] block;
    private final int length;
    private int start;
    private int colon;
    private int end;
    private int next;

    /** Starts before the first header, which follows the line with the version. */
    HeaderLines(byte[] block, int length) {
        this.block = block;
        this.length = length;
        this.next = indexOf('\n', 0, length) + 1;
    }

    /** Moves to the next header, and returns false if there is none. */
    boolean advance() {
        while (next < length) {
            start = next;
            end = indexOf('\n', start, length);
            next = end + 1;
            while (end > start && isSpace(block[end - 1])) {
                end--;
            }
            if (end > start) {
                colon = indexOf(':', start, end);
                return true;
            }
        }
        return false;
    }

    /** Whether the name is this one, which is given in lower case, in any letter case. */
    boolean isNamed(String name) {
        return colon - start == name.length() && nameStartsWith(name);
    }

    boolean nameStartsWith(String prefix) {
        int matched = 0;
        while (matched < prefix.length()
                && start + matched < colon
                && Character.toLowerCase((char) block[start + matched]) == prefix.charAt(matched)) {
            matched++;
        }
        return matched == prefix.length();
    }

    Header header() {
        return new Header(new String(block, start, colon - start, UTF_8), value());
    }

    byte @Nullable [] value() {
        int from = colon + 1;
        while (from < end && isSpace(block[from])) {
            from++;
        }
        return colon == end ? null : Arrays.copyOfRange(block, from, end);
    }

    /** Whether there is a value, with nothing escaped in it. */
    boolean hasPlainValue() {
        return colon < end && indexOf('%', colon, end) == end;
    }

    private int indexOf(char wanted, int from, int to) {
        int at = from;
        while (at < to && block[at] != wanted) {
            at++;
        }
        return at;
    }

    private static boolean isSpace(byte b) {
        return b == ' ' || b == '\t' || b == '\r';
    }
}

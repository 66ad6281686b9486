package dev.waybill.spi;

import dev.waybill.InvalidMessageException;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** Puts users' text and values into errors and logs safely. */
public final class Text {
    private static final int LONGEST_QUOTE = 100;

    private Text() {}

    /** The text in quotation marks, {@linkplain #printable printable} and cut to a readable length. */
    public static String quote(String text) {
        return '"' + printable(shorten(text, LONGEST_QUOTE)) + '"';
    }

    /** The text on one line, with whatever could steer a terminal or forge a log line escaped. */
    public static String printable(String text) {
        StringBuilder out = new StringBuilder(text.length());
        text.codePoints().forEach(c -> {
            switch (Character.getType(c)) {
                case Character.CONTROL,
                        Character.FORMAT,
                        Character.SURROGATE,
                        Character.LINE_SEPARATOR,
                        Character.PARAGRAPH_SEPARATOR -> out.append("\\u%04x".formatted(c));
                default -> out.appendCodePoint(c);
            }
        });
        return out.toString();
    }

    /** The text, cut to {@code max} characters and marked if it was longer. */
    public static String shorten(String text, int max) {
        if (text.length() <= max) {
            return text;
        }
        return text.substring(0, Character.isHighSurrogate(text.charAt(max - 1)) ? max - 1 : max) + "...";
    }

    /** A sentence that suggests the known name nearest to a mistyped one, after a space; empty if none is near. */
    public static String suggestion(String typed, Collection<String> known) {
        String folded = shorten(typed, LONGEST_QUOTE).toLowerCase(Locale.ROOT);
        ToIntFunction<String> distance = name -> editDistance(folded, name.toLowerCase(Locale.ROOT));
        return known.stream()
                .sorted()
                .min(Comparator.comparingInt(distance))
                .filter(name -> distance.applyAsInt(name) <= Math.max(name.length(), folded.length()) / 2)
                .map(name -> " Did you mean " + quote(name) + "?")
                .orElse("");
    }

    private static int editDistance(String a, String b) {
        int[] row = IntStream.rangeClosed(0, b.length()).toArray();
        for (int i = 1; i <= a.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 1; j <= b.length(); j++) {
                int substituted = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(substituted, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[b.length()];
    }

    /** A duration as people write it: {@code 5 s} or {@code 250 ms}. */
    public static String of(Duration duration) {
        long millis = duration.toMillis();
        return millis % 1000 == 0 ? millis / 1000 + " s" : millis + " ms";
    }

    /**
     * The length of the text in UTF-8.
     *
     * @throws InvalidMessageException if it has half a surrogate pair, which UTF-8 would turn into a question mark
     */
    public static int utf8Length(String what, String text) {
        int length = 0;
        for (int i = 0; i < text.length(); ) {
            int c = text.codePointAt(i);
            if (c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE) {
                throw new InvalidMessageException(
                        "The value of %s has half a surrogate pair at index %d. Cut text between characters only."
                                .formatted(what, i));
            }
            length += c < 0x80 ? 1 : c < 0x800 ? 2 : c < 0x10000 ? 3 : 4;
            i += Character.charCount(c);
        }
        return length;
    }
}

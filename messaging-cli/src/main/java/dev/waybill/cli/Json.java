package dev.waybill.cli;

import static dev.waybill.spi.Text.quote;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.TokenStreamContext;
import tools.jackson.core.TokenStreamFactory;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.core.json.JsonFactory;

/** Checks JSON and looks into it without ever rebuilding it, so that numbers and escapes stay as they were written. */
final class Json {
    static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(TokenStreamFactory.Feature.CHARSET_DETECTION)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(100_000)
                    .maxNumberLength(Lines.LONGEST)
                    .maxNameLength(Lines.LONGEST)
                    .maxStringLength(Lines.LONGEST)
                    .build())
            .build();

    /** Where Jackson's messages turn to its own settings. */
    private static final Pattern JARGON = Pattern.compile(
            " \\((?:for |start marker|not recognized|consider).*|: (?:enable|maybe a|was expecting \\(JSON).*| at \\[Source.*",
            Pattern.DOTALL);

    private Json() {}

    /** A field, by the names that lead to it. */
    record Field(List<String> path) {
        /** Reads {@code customer.id}, or the pointer {@code /customer/id}, which allows dots in names. */
        static Field parse(String text) {
            return new Field(
                    text.startsWith("/")
                            ? Stream.of(text.substring(1).split("/", -1))
                                    .map(name -> name.replace("~1", "/").replace("~0", "~"))
                                    .toList()
                            : List.of(text.strip().split("\\.", -1)));
        }

        private boolean isAt(TokenStreamContext innermost) {
            if (innermost.getNestingDepth() != path.size()) {
                return false;
            }
            TokenStreamContext context = innermost;
            for (int i = path.size() - 1; i >= 0; i--, context = context.getParent()) {
                String name = context.inArray() ? Integer.toString(context.getCurrentIndex()) : context.currentName();
                if (!path.get(i).equals(name)) {
                    return false;
                }
            }
            return true;
        }

        @Override
        public String toString() {
            return quote(String.join(".", path));
        }
    }

    static JsonParser parser(byte[] json) {
        return FACTORY.createParser(ObjectReadContext.empty(), json);
    }

    /**
     * Checks that the bytes are one JSON value.
     *
     * @return each field's text as it was written, or null unless it is a string, a number or a boolean
     * @throws JacksonException if they are not
     */
    static @Nullable String[] scan(byte[] json, List<Field> fields) {
        @Nullable String[] found = new String[fields.size()];
        try (JsonParser parser = parser(json)) {
            do {
                JsonToken token = parser.nextToken();
                if (token == null) {
                    throw new StreamReadException(parser, "There is no value");
                }
                if (token.isScalarValue() && token != JsonToken.VALUE_NULL) {
                    for (int i = 0; i < found.length; i++) {
                        if (fields.get(i).isAt(parser.streamReadContext())) {
                            found[i] = parser.getString();
                        }
                    }
                }
            } while (!parser.streamReadContext().inRoot());
            if (parser.nextToken() != null) {
                throw new StreamReadException(parser, "There is more than one value, and each needs a line of its own");
            }
        }
        return found;
    }

    static boolean isValue(byte[] json) {
        try {
            scan(json, List.of());
            return true;
        } catch (JacksonException e) {
            return false;
        }
    }

    /** Says what is wrong, and for a value that began on that line and went wrong on another, where. */
    static Failure invalid(JacksonException e, long firstLine) {
        String problem = JARGON.matcher(e.getOriginalMessage()).replaceFirst("");
        int line = e.getLocation() == null ? 1 : e.getLocation().getLineNr();
        String place = line > 1 ? ", on line " + (firstLine + line - 1) : "";
        boolean prose = problem.startsWith("Unrecognized token")
                && e.processor() instanceof JsonParser parser
                && parser.streamReadContext().inRoot();
        String remedy =
                problem.contains("UTF-8") ? " Save it as UTF-8." : prose ? " For plain text, add --format text." : "";
        return new Failure(Exit.BAD_INPUT, "It is not valid JSON. " + problem + place + "." + remedy, "", e);
    }

    static boolean isSpace(byte b) {
        return b == ' ' || b == '\t' || b == '\r' || b == '\n';
    }

    /** The bytes without the white space around them. */
    static byte[] strip(byte[] json) {
        int from = 0;
        int to = json.length;
        while (from < to && isSpace(json[from])) {
            from++;
        }
        while (from < to && isSpace(json[to - 1])) {
            to--;
        }
        return to - from == json.length ? json : Arrays.copyOfRange(json, from, to);
    }

    /** Valid JSON without the white space between its tokens. */
    static byte[] compact(byte[] json) {
        ByteArrayOutputStream out = new ByteArrayOutputStream(json.length);
        boolean inString = false;
        boolean escaped = false;
        for (byte b : json) {
            if (inString || !isSpace(b)) {
                out.write(b);
            }
            inString ^= b == '"' && !escaped;
            escaped = b == '\\' && !escaped;
        }
        return out.toByteArray();
    }
}

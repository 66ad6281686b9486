package dev.waybill.cli;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.ObjectReadContext;

/** The bodies in a stream, read one at a time. */
final class Input {
    /** How a stream is cut into messages. */
    enum Format {
        /** JSON values, of which any with the mark is a {@linkplain Records record}. */
        JSON("application/json"),
        /** JSON values, whatever fields they have. */
        PAYLOADS("application/json"),
        /** Lines of text. */
        TEXT("text/plain; charset=utf-8"),
        /** The whole stream as one body. */
        RAW("application/octet-stream");

        private final String contentType;

        Format(String contentType) {
            this.contentType = contentType;
        }

        String contentType() {
            return contentType;
        }

        boolean isJson() {
            return this == JSON || this == PAYLOADS;
        }
    }

    /** One body, with the text of the fields that were asked for. */
    static final class Item {
        private final byte[] body;
        private final List<Json.Field> fields;
        private final @Nullable String[] found;

        private Item(byte[] body, List<Json.Field> fields, @Nullable String[] found) {
            this.body = body;
            this.fields = fields;
            this.found = found;
        }

        byte[] body() {
            return body;
        }

        boolean isRecord() {
            return field(Records.MARK) != null;
        }

        @Nullable
        String field(Json.Field field) {
            int index = fields.indexOf(field);
            return index < 0 ? null : found[index];
        }
    }

    private final InputStream in;
    private final Lines lines;
    private final Format format;
    private final boolean whole;
    private final List<Json.Field> fields;
    private long line;

    /** An input that has one value as it stands if it is {@code whole}, and otherwise any number. */
    Input(InputStream in, Format format, boolean whole, List<Json.Field> fields) {
        this.in = in;
        this.lines = new Lines(in);
        this.format = format;
        this.whole = whole || format == Format.RAW;
        this.fields = format == Format.JSON
                ? Stream.concat(Stream.of(Records.MARK), fields.stream()).toList()
                : fields;
    }

    boolean hasLines() {
        return !whole;
    }

    /** The line on which the item that was last returned, or is being read, begins. */
    long line() {
        return line;
    }

    /** Passes over the lines before that one. */
    void skipTo(long first) throws IOException {
        while (lines.number() < first - 1) {
            if (lines.next() == null) {
                throw Failure.badInput("The input has only " + Screen.count(lines.number(), "line") + ".");
            }
        }
    }

    /** Blocks for the next item. Returns null at the end. */
    @Nullable
    Item next() throws IOException {
        try {
            return whole ? all() : nextOnLines();
        } catch (JacksonException e) {
            if (e.getCause() instanceof IOException unreadable) {
                throw unreadable;
            }
            throw Json.invalid(e, line);
        }
    }

    private @Nullable Item all() throws IOException {
        if (line > 0) {
            return null;
        }
        line = 1;
        byte[] body = in.readNBytes(Lines.LONGEST + 1);
        if (body.length > Lines.LONGEST) {
            throw Lines.tooLong();
        }
        return item(body);
    }

    private @Nullable Item nextOnLines() throws IOException {
        while (true) {
            line = lines.number() + 1;
            byte[] text = lines.next();
            if (text == null) {
                return null;
            }
            byte[] stripped = Json.strip(text);
            if (stripped.length > 0) {
                return format.isJson() ? value(stripped) : item(text);
            }
        }
    }

    private Item value(byte[] first) throws IOException {
        try {
            return item(first);
        } catch (JacksonException e) {
            if (first[0] != '{' && first[0] != '[') {
                throw e;
            }
            byte[] document = new Continuation(first).document();
            Json.scan(document, List.of()); // Before compacting, which would join stray words after its end.
            return item(Json.compact(document));
        }
    }

    private Item item(byte[] body) {
        if (format == Format.TEXT && Bodies.text(body).isEmpty()) {
            throw Failure.badInput("It is not UTF-8 text. Save it as UTF-8, or use --format raw.");
        }
        return new Item(body, fields, format.isJson() ? Json.scan(body, fields) : new String[0]);
    }

    /** Feeds the parser a line at a time, so that it reads no further than the line on which a value ends. */
    private final class Continuation extends InputStream {
        private final ByteArrayOutputStream document = new ByteArrayOutputStream();
        private InputStream current;

        Continuation(byte[] first) {
            document.writeBytes(first);
            current = new ByteArrayInputStream(first);
        }

        byte[] document() {
            try (JsonParser parser = Json.FACTORY.createParser(ObjectReadContext.empty(), this)) {
                parser.nextToken();
                parser.skipChildren();
            }
            return document.toByteArray();
        }

        @Override
        public int read() throws IOException {
            return advance() ? current.read() : -1;
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            return advance() ? current.read(into, offset, length) : -1;
        }

        private boolean advance() throws IOException {
            if (current.available() > 0) {
                return true;
            }
            byte[] text = lines.next();
            if (text == null) {
                return false;
            }
            if (document.size() + text.length > Lines.LONGEST) {
                throw Lines.tooLong();
            }
            byte[] more = ByteBuffer.allocate(text.length + 1)
                    .put((byte) '\n')
                    .put(text)
                    .array();
            document.writeBytes(more);
            current = new ByteArrayInputStream(more);
            return true;
        }
    }
}

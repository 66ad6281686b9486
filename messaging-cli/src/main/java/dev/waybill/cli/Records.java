package dev.waybill.cli;

import static dev.waybill.spi.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.EncodedMessage;
import dev.waybill.Header;
import dev.waybill.Topic;
import dev.waybill.spi.Text;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.json.JsonMapper;

/**
 * A whole message as one line of JSON, which {@code consume --json} writes and {@code publish} reads. Its mark tells it
 * from a payload.
 */
final class Records {
    private static final String MARK_NAME = "@waybill";
    private static final String VERSION = "message/1";

    static final Json.Field MARK = new Json.Field(List.of(MARK_NAME));

    private Records() {}

    /** The record of a message, with facts about it that reading passes over. */
    static byte[] write(EncodedMessage message, Row facts) {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        try (JsonGenerator json = JsonMapper.shared().createGenerator(line)) {
            json.writeStartObject().writeStringProperty(MARK_NAME, VERSION).writeStringProperty("id", message.id());
            byte[] key = message.key();
            if (key != null) {
                writeBytes(json, "key", "keyBase64", key);
            }
            facts.cells().forEach(json::writePOJOProperty);
            writeHeaders(json, message.headers());
            writeBody(json, message.body());
            json.writeEndObject();
        }
        return line.toByteArray();
    }

    private static void writeBytes(JsonGenerator json, String asText, String asBase64, byte[] bytes) {
        Bodies.text(bytes)
                .ifPresentOrElse(
                        text -> json.writeStringProperty(asText, text),
                        () -> json.writeBinaryProperty(asBase64, bytes));
    }

    /** An object suits scripts, but cannot hold a repeated name or a value that is not text. */
    private static void writeHeaders(JsonGenerator json, List<Header> headers) {
        Map<String, String> readable = new LinkedHashMap<>();
        headers.forEach(header -> readable.put(header.name(), header.text()));
        json.writePOJOProperty("headers", readable);
        if (readable.size() < headers.size()
                || headers.stream().anyMatch(header -> !header.equals(Header.of(header.name(), header.text())))) {
            json.writeArrayPropertyStart("exactHeaders");
            for (Header header : headers) {
                json.writeStartArray()
                        .writeString(header.name())
                        .writePOJO(header.value())
                        .writeEndArray();
            }
            json.writeEndArray();
        }
    }

    private static void writeBody(JsonGenerator json, byte @Nullable [] body) {
        if (body == null) {
            json.writeBooleanProperty("tombstone", true);
            return;
        }
        Optional<String> embeddable = Bodies.text(body)
                .filter(text -> text.indexOf('\n') < 0 && text.indexOf('\r') < 0)
                .filter(text -> Json.strip(body).length == body.length && Json.isValue(body));
        if (embeddable.isPresent()) {
            json.writeName("payload").writeRawValue(embeddable.get());
        } else {
            writeBytes(json, "text", "base64", body);
        }
    }

    /** Reads a record that is known to be valid JSON, for a topic that depends on whether it has a key. */
    static EncodedMessage read(byte[] record, Function<Boolean, Topic<?>> topic) {
        try (JsonParser json = Json.parser(record)) {
            return new Reading(record, json).message(topic);
        }
    }

    private static final class Reading {
        private final byte[] record;
        private final JsonParser json;
        private final List<Optional<byte[]>> bodies = new ArrayList<>();
        private List<Header> headers = List.of();
        private @Nullable List<Header> exactHeaders;
        private byte @Nullable [] key;
        private String id = "";
        private String field = "";

        Reading(byte[] record, JsonParser json) {
            this.record = record;
            this.json = json;
        }

        EncodedMessage message(Function<Boolean, Topic<?>> topic) {
            json.nextToken();
            while (json.nextToken() == JsonToken.PROPERTY_NAME) {
                field = json.currentName();
                json.nextToken();
                readField();
            }
            if (id.isBlank() || bodies.size() != 1) {
                throw Failure.badInput("A record needs an id, and exactly one of payload, text, base64 and tombstone."
                        + " If this is a payload, add --format payloads.");
            }
            return new EncodedMessage(
                    topic.apply(key != null),
                    id,
                    key,
                    bodies.get(0).orElse(null),
                    requireNonNullElse(exactHeaders, headers));
        }

        private void readField() {
            switch (field) {
                case MARK_NAME -> expect(text().equals(VERSION), quote(VERSION));
                case "id" -> id = text();
                case "key" -> key = json.hasToken(JsonToken.VALUE_NULL) ? null : utf8();
                case "keyBase64" -> key = base64();
                case "headers" -> headers = headers();
                case "exactHeaders" -> exactHeaders = exactHeaders();
                case "payload" -> bodies.add(Optional.of(asWritten()));
                case "text" -> bodies.add(Optional.of(utf8()));
                case "base64" -> bodies.add(Optional.of(base64()));
                case "tombstone" -> {
                    expect(json.hasToken(JsonToken.VALUE_TRUE), "true");
                    bodies.add(Optional.empty());
                }
                default -> json.skipChildren();
            }
        }

        private byte[] asWritten() {
            int from = (int) json.currentTokenLocation().getByteOffset();
            json.skipChildren();
            json.finishToken();
            return Arrays.copyOfRange(record, from, (int) json.currentLocation().getByteOffset());
        }

        private List<Header> headers() {
            expect(json.hasToken(JsonToken.START_OBJECT), "an object");
            List<Header> read = new ArrayList<>();
            while (json.nextToken() == JsonToken.PROPERTY_NAME) {
                String name = json.currentName();
                json.nextToken();
                read.add(new Header(name, utf8()));
            }
            return read;
        }

        private List<Header> exactHeaders() {
            String form = "a list of [name, Base64 or null]";
            expect(json.hasToken(JsonToken.START_ARRAY), form);
            List<Header> read = new ArrayList<>();
            while (json.nextToken() == JsonToken.START_ARRAY) {
                json.nextToken();
                String name = text();
                read.add(new Header(name, json.nextToken() == JsonToken.VALUE_NULL ? null : base64()));
                expect(json.nextToken() == JsonToken.END_ARRAY, form);
            }
            expect(json.hasToken(JsonToken.END_ARRAY), form);
            return read;
        }

        private String text() {
            expect(json.hasToken(JsonToken.VALUE_STRING), "text");
            return json.getString();
        }

        private byte[] utf8() {
            String text = text();
            Text.utf8Length(field, text);
            return text.getBytes(UTF_8);
        }

        private byte[] base64() {
            try {
                return Base64.getDecoder().decode(text());
            } catch (IllegalArgumentException e) {
                throw malformed("Base64");
            }
        }

        private void expect(boolean condition, String form) {
            if (!condition) {
                throw malformed(form);
            }
        }

        private Failure malformed(String form) {
            return Failure.badInput("The record's %s must hold %s. If this is a payload, add --format payloads."
                    .formatted(quote(field), form));
        }
    }
}

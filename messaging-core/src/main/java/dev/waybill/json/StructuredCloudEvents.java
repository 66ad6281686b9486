package dev.waybill.json;

import static dev.waybill.spi.Text.quote;

import dev.waybill.Codec;
import dev.waybill.CodecException;
import dev.waybill.EncodedMessage;
import dev.waybill.Header;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/** Reads other producers' CloudEvents 1.0 in the JSON format, where the attributes are in the body. */
public final class StructuredCloudEvents {
    private static final String FAILURE = "Cannot read the body as a structured CloudEvent";
    private static final JsonFactory JSON = StrictJson.factory();
    private static final Pattern ATTRIBUTE_NAME = Pattern.compile("[a-z0-9]+");
    private static final Pattern JSON_MEDIA_TYPE =
            Pattern.compile("\\s*[^/;]+/([^;]*\\+)?json\\s*(;.*)?", Pattern.CASE_INSENSITIVE);
    private static final Set<String> STRING_ATTRIBUTES =
            Set.of("specversion", "id", "source", "type", "datacontenttype", "dataschema", "subject", "time");

    private final Map<String, String> attributes = new LinkedHashMap<>();
    private byte @Nullable [] dataJson;
    private @Nullable String dataString;
    private byte @Nullable [] dataBinary;

    private StructuredCloudEvents() {}

    /**
     * The equal message in binary mode, with the same topic and key and the event's id. The event's attributes replace
     * the {@code content-type} and {@code ce_} headers. The body is the data's exact JSON text, or the string itself if
     * the data's content type is not JSON, or the decoded {@code data_base64}. With no data, or null, there is no body.
     *
     * @throws CodecException if the body is not one well-formed event
     */
    public static EncodedMessage toBinary(EncodedMessage structured) {
        byte[] body = structured.body();
        if (body == null) {
            throw malformed("there is no body");
        }
        StructuredCloudEvents event = new StructuredCloudEvents();
        try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), body)) {
            event.read(parser, body);
        } catch (JacksonException e) {
            throw JsonFailures.explain(FAILURE, e);
        }
        return event.inPlaceOf(structured);
    }

    private void read(JsonParser parser, byte[] body) {
        if (parser.nextToken() != JsonToken.START_OBJECT) {
            throw malformed(
                    parser.hasToken(JsonToken.START_ARRAY)
                            ? "it is a batch. Send each event as a message of its own"
                            : "it is not a JSON object");
        }
        if (parser.currentTokenLocation().getByteOffset() < 0) {
            throw malformed("it is not UTF-8");
        }
        Set<String> seen = new HashSet<>();
        for (String name = parser.nextName(); name != null; name = parser.nextName()) {
            if (!seen.add(name)) {
                throw malformed("it has " + quote(name) + " twice");
            }
            if (parser.nextToken() == JsonToken.VALUE_NULL) {
                continue;
            }
            switch (name) {
                case "data" -> readData(parser, body);
                case "data_base64" -> readBinary(parser);
                default -> readAttribute(name, parser);
            }
        }
        if (parser.nextToken() != null) {
            throw malformed("something follows the event");
        }
    }

    private void readData(JsonParser parser, byte[] body) {
        int start = (int) parser.currentTokenLocation().getByteOffset();
        if (parser.hasToken(JsonToken.VALUE_STRING)) {
            dataString = parser.getString();
        }
        parser.skipChildren();
        dataJson =
                Arrays.copyOfRange(body, start, (int) parser.currentLocation().getByteOffset());
    }

    private void readBinary(JsonParser parser) {
        try {
            dataBinary = Base64.getDecoder().decode(string("data_base64", parser));
        } catch (IllegalArgumentException e) {
            throw malformed("\"data_base64\" is not Base64");
        }
    }

    private void readAttribute(String name, JsonParser parser) {
        if (!ATTRIBUTE_NAME.matcher(name).matches()) {
            throw malformed("the attribute name " + quote(name) + " is not all lower-case ASCII letters and digits");
        }
        if (parser.currentToken().isStructStart()) {
            throw malformed(quote(name) + " is an object or an array");
        }
        attributes.put(name, STRING_ATTRIBUTES.contains(name) ? string(name, parser) : parser.getString());
    }

    private EncodedMessage inPlaceOf(EncodedMessage structured) {
        String version = required("specversion");
        if (!version.equals("1.0")) {
            throw malformed("its specversion is " + quote(version) + ", and only 1.0 is supported");
        }
        required("source");
        required("type");
        String declared = attributes.remove("datacontenttype");
        String contentType = declared == null ? JsonCodec.CONTENT_TYPE : declared;

        List<Header> headers = new ArrayList<>(structured.headers());
        headers.removeIf(header ->
                header.name().equalsIgnoreCase("content-type") || header.name().regionMatches(true, 0, "ce_", 0, 3));
        attributes.forEach((name, value) -> headers.add(new Header("ce_" + name, utf8(name, value))));
        headers.add(new Header("content-type", utf8("datacontenttype", contentType)));
        return new EncodedMessage(structured.topic(), required("id"), structured.key(), data(contentType), headers);
    }

    private byte @Nullable [] data(String contentType) {
        if (dataJson == null) {
            return dataBinary;
        }
        if (dataBinary != null) {
            throw malformed("it has both \"data\" and \"data_base64\"");
        }
        if (JSON_MEDIA_TYPE.matcher(contentType).matches()) {
            return dataJson;
        }
        if (dataString == null) {
            throw malformed("\"data\" must be a string, since its content type is " + quote(contentType));
        }
        return utf8("data", dataString);
    }

    private String required(String name) {
        String value = attributes.get(name);
        if (value == null || value.isEmpty()) {
            throw malformed("it has no " + quote(name));
        }
        return value;
    }

    private static String string(String name, JsonParser parser) {
        if (!parser.hasToken(JsonToken.VALUE_STRING)) {
            throw malformed(quote(name) + " is not a string");
        }
        return parser.getString();
    }

    private static byte[] utf8(String name, String text) {
        try {
            return Codec.text().encode(text);
        } catch (Exception e) {
            throw malformed(quote(name) + " has half a surrogate pair");
        }
    }

    private static CodecException malformed(String problem) {
        return new CodecException(FAILURE + ": " + problem + ".", null);
    }
}

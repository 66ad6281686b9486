package dev.waybill.json;

import static java.util.Objects.requireNonNull;

import dev.waybill.Codec;
import dev.waybill.CodecException;
import dev.waybill.CodecFactory;
import dev.waybill.TypeToken;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.json.JsonMapper;

/**
 * JSON bodies, for records, classes, {@code java.time} values and generic types. The default codec keeps these rules:
 *
 * <ul>
 *   <li>Unknown fields are ignored. A missing field is null, unless it is a primitive component of a record or
 *       parameter of a constructor: then it is refused. A class with setters keeps its initial value.
 *   <li>A value that does not fit is refused, never coerced: a fraction for an integer, an overflow, a string for a
 *       number, a number for a string, an enum or a time, null for a primitive, and anything after the value.
 *   <li>Times are ISO 8601 text, and keep their offset and zone. Enums go by name. Decimals keep their precision, so
 *       one in a field of type {@code Object} or {@code Number} is read as a {@code BigDecimal}.
 *   <li>A body may nest 200 levels deep, and a number may have 1,000 digits.
 *   <li>No body names a class to load. For subtypes, list them under {@code @JsonTypeInfo(use = NAME)}.
 * </ul>
 *
 * <p>With any mapper, a body that is empty or {@code null} is refused, and a failure is a {@link CodecException} that
 * names the field and leaves its value out.
 */
public final class JsonCodec implements CodecFactory {
    static final String CONTENT_TYPE = "application/json";

    private final JsonMapper mapper;
    private final Map<TypeToken<?>, Codec<?>> codecs = new ConcurrentHashMap<>();

    private JsonCodec(JsonMapper mapper) {
        this.mapper = mapper;
    }

    /** The default, strict codec. */
    public static JsonCodec create() {
        return of(strictMapper().build());
    }

    /** A codec that reads and writes as the application's own mapper does. */
    public static JsonCodec of(JsonMapper mapper) {
        return new JsonCodec(requireNonNull(mapper, "mapper"));
    }

    /** A new builder with the default codec's settings, to add to and pass to {@link #of}. */
    public static JsonMapper.Builder strictMapper() {
        return StrictJson.mapper();
    }

    @Override
    @SuppressWarnings("unchecked") // Each codec is stored under its own type.
    public <T> Codec<T> codecFor(TypeToken<T> type) {
        return (Codec<T>) codecs.computeIfAbsent(type, token -> {
            JavaType resolved = mapper.constructType(token.type());
            return new Typed<>(token, mapper.readerFor(resolved), writerFor(resolved));
        });
    }

    /** A writer that is fixed to a plain supertype would drop the fields that a payload's own class adds. */
    private ObjectWriter writerFor(JavaType type) {
        return type.isFinal() || type.hasGenericTypes() ? mapper.writerFor(type) : mapper.writer();
    }

    private record Typed<T>(TypeToken<?> type, ObjectReader reader, ObjectWriter writer) implements Codec<T> {

        @Override
        public String contentType() {
            return CONTENT_TYPE;
        }

        @Override
        public byte[] encode(T payload) {
            try {
                return writer.writeValueAsBytes(requireNonNull(payload, "payload"));
            } catch (JacksonException e) {
                throw JsonFailures.explain("Cannot write " + type + " as JSON", e);
            }
        }

        @Override
        public T decode(byte[] body) {
            T payload;
            try {
                payload = reader.readValue(body);
            } catch (JacksonException e) {
                throw JsonFailures.explain("Cannot read the body as " + type, e);
            }
            if (payload == null) {
                throw new CodecException("Cannot read the body as " + type + ": it is null.", null);
            }
            return payload;
        }
    }
}

package dev.waybill.core.wire;

import dev.waybill.EncodedMessage;
import dev.waybill.Header;
import dev.waybill.PublishOptions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Wraps bodies as binary-mode CloudEvents, with no header that a reader can derive. */
public final class EnvelopeWriter {
    private static final Header SPEC_VERSION = Header.of("ce_specversion", "1.0");
    private static final String SOURCE = "source";
    private static final String TYPE = "type";

    private final Header source;

    /** A writer for the instance of that name. */
    public EnvelopeWriter(String instance) {
        source = Header.of(Headers.ATTRIBUTE + SOURCE, instance);
    }

    /**
     * The headers of a new message.
     *
     * @param time null if the id was made just now, and so carries the time
     * @param own headers of Waybill's, which go last
     */
    public List<Header> headers(
            String topic,
            String id,
            @Nullable Instant time,
            String contentType,
            PublishOptions options,
            List<Header> own) {
        Map<String, String> attributes = options.attributes();
        List<Header> headers = new ArrayList<>();
        headers.add(SPEC_VERSION);
        headers.add(Header.of(Headers.ID, id));
        headers.add(attributes.containsKey(SOURCE) ? Header.of(source.name(), attributes.get(SOURCE)) : source);
        headers.add(Header.of(Headers.ATTRIBUTE + TYPE, attributes.getOrDefault(TYPE, topic)));
        headers.add(Header.of(Headers.CONTENT_TYPE, contentType));
        if (time != null) {
            headers.add(Header.of(Headers.TIME, time.toString()));
        }
        options.correlationId().ifPresent(value -> headers.add(Header.of(Headers.CORRELATION, value)));
        options.causationId().ifPresent(value -> headers.add(Header.of(Headers.CAUSATION, value)));
        if (!attributes.isEmpty()) {
            attributes.forEach((name, value) -> {
                if (!name.equals(SOURCE) && !name.equals(TYPE)) {
                    headers.add(Header.of(Headers.ATTRIBUTE + name, value));
                }
            });
        }
        if (!options.headers().isEmpty()) {
            options.headers().forEach((name, value) -> headers.add(Header.of(name, value)));
        }
        if (!own.isEmpty()) {
            headers.addAll(own);
        }
        return headers;
    }

    /** The message with its id among its headers, which another producer's may lack. */
    public static EncodedMessage keepingId(EncodedMessage message) {
        if (Envelope.statedId(message.headers()).filter(message.id()::equals).isPresent()) {
            return message;
        }
        List<Header> headers = Headers.without(message.headers(), Headers.KEPT_ID);
        headers.add(Header.of(Headers.KEPT_ID, message.id()));
        return withHeaders(message, headers);
    }

    static EncodedMessage withHeaders(EncodedMessage message, List<Header> headers) {
        return new EncodedMessage(message.topic(), message.id(), message.key(), message.body(), headers);
    }
}

package dev.waybill.core.wire;

import dev.waybill.EncodedMessage;
import dev.waybill.Header;
import dev.waybill.PublishOptions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Wraps bodies as binary-mode CloudEvents, with no header that a reader can derive. Thread-safe. */
public final class EnvelopeWriter {
    private static final Header SPEC_VERSION = Header.of("ce_specversion", "1.0");
    private static final String SOURCE = "source";
    private static final String TYPE = "type";

    private final String instance;
    private final Repeated sources = new Repeated(Headers.ATTRIBUTE + SOURCE);
    private final Repeated types = new Repeated(Headers.ATTRIBUTE + TYPE);
    private final Repeated contentTypes = new Repeated(Headers.CONTENT_TYPE);

    /** A writer for the instance of that name. */
    public EnvelopeWriter(String instance) {
        this.instance = instance;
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
        List<Header> required = List.of(
                SPEC_VERSION,
                Header.of(Headers.ID, id),
                sources.of(attributes.getOrDefault(SOURCE, instance)),
                types.of(attributes.getOrDefault(TYPE, topic)),
                contentTypes.of(contentType));
        if (time == null && own.isEmpty() && options.equals(PublishOptions.defaults())) {
            return required;
        }
        List<Header> headers = new ArrayList<>(
                required.size() + 3 + attributes.size() + options.headers().size() + own.size());
        headers.addAll(required);
        if (time != null) {
            headers.add(Header.of(Headers.TIME, time.toString()));
        }
        options.correlationId().ifPresent(value -> headers.add(Header.of(Headers.CORRELATION, value)));
        options.causationId().ifPresent(value -> headers.add(Header.of(Headers.CAUSATION, value)));
        attributes.forEach((name, value) -> {
            if (!name.equals(SOURCE) && !name.equals(TYPE)) {
                headers.add(Header.of(Headers.ATTRIBUTE + name, value));
            }
        });
        options.headers().forEach((name, value) -> headers.add(Header.of(name, value)));
        headers.addAll(own);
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

    /** A header that mostly has one of a few values, which messages then share. */
    private static final class Repeated {
        private static final int MOST = 1_000;

        private final String name;
        private final Map<String, Header> known = new ConcurrentHashMap<>();

        Repeated(String name) {
            this.name = name;
        }

        Header of(String text) {
            Header header = known.get(text);
            if (header == null) {
                header = Header.of(name, text);
                if (known.size() < MOST) {
                    known.put(text, header);
                }
            }
            return header;
        }
    }
}

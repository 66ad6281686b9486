package dev.waybill.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Envelope;
import com.rabbitmq.client.LongString;
import com.rabbitmq.client.Return;
import dev.waybill.Header;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Frame;
import dev.waybill.spi.HeaderDialect;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Maps frames to AMQP messages and back. This is part of the stored format. */
final class Wire {
    private static final String ID = "ce-id";

    private static final String CONTENT_TYPE = "content-type";
    private static final String CORRELATION = "ce-correlationid";
    private static final String DELIVERY_COUNT = "x-delivery-count";
    private static final String ACQUIRED_COUNT = "x-acquired-count";
    private static final Set<String> RESERVED = Set.of("CC", "BCC", "x-death", DELIVERY_COUNT, ACQUIRED_COUNT);
    private static final int PERSISTENT = 2;
    private static final int LONGEST_PROPERTY = 255;

    static final HeaderDialect DIALECT = new HeaderDialect("ce-", HeaderDialect.Values.UNICODE, RESERVED::contains);

    private Wire() {}

    /** A message as the client takes it. */
    static final class Native {
        final BasicProperties properties;
        final byte[] body;

        private Native(BasicProperties properties, byte[] body) {
            this.properties = properties;
            this.body = body;
        }

        /** Whether the server has returned this message, or one that nobody could tell from it. */
        boolean is(Return returned) {
            return Arrays.equals(body, returned.getBody()) && id(properties).equals(id(returned.getProperties()));
        }

        /** The size of the frame that carries the properties and the headers. */
        int headerBytes() {
            try {
                return properties.toFrame(0, body.length).size();
            } catch (IOException e) {
                throw new UncheckedIOException(e); // It is written to memory.
            }
        }

        private static String id(BasicProperties of) {
            return String.valueOf(table(of).get(ID));
        }
    }

    static Native write(Frame frame) {
        Map<String, Object> headers = new HashMap<>();
        BasicProperties.Builder properties = new BasicProperties.Builder().deliveryMode(PERSISTENT);
        byte[] body = DIALECT.write(frame, (name, value) -> {
            if (name.equals(CONTENT_TYPE) && value.getBytes(UTF_8).length <= LONGEST_PROPERTY) {
                properties.contentType(value);
            } else {
                headers.put(name, value);
            }
        });
        if (!headers.containsKey(ID)) {
            properties.timestamp(
                    Date.from(Instant.now())); // Nothing else would give it the same time on each delivery.
        }
        return new Native(properties.headers(headers).build(), body);
    }

    /** The headers to give to {@link #DIALECT}, with the properties that mean the same as one. */
    static List<Header> headers(BasicProperties properties) {
        Map<String, Object> table = table(properties);
        List<Header> headers = new ArrayList<>(table.size() + 1);
        table.forEach((name, value) -> {
            if (!name.equals(DELIVERY_COUNT) && !name.equals(ACQUIRED_COUNT)) {
                headers.add(new Header(name, bytes(value)));
            }
        });
        BiConsumer<String, @Nullable String> add = (name, property) -> {
            if (property != null && !table.containsKey(name)) {
                headers.add(Header.of(name, property));
            }
        };
        add.accept(CONTENT_TYPE, properties.getContentType());
        add.accept("content-encoding", properties.getContentEncoding());
        add.accept(ID, properties.getMessageId());
        add.accept(CORRELATION, properties.getCorrelationId());
        return headers;
    }

    /** See {@link Delivery#timestamp()}. */
    static long timestamp(BasicProperties properties) {
        return properties.getTimestamp() == null
                ? System.currentTimeMillis()
                : properties.getTimestamp().toInstant().toEpochMilli();
    }

    /** See {@link Delivery#deliveries()}. A classic queue says only whether it is the first. */
    static int deliveries(Envelope envelope, BasicProperties properties) {
        if (!envelope.isRedeliver()) {
            return 1;
        }
        return table(properties).get(DELIVERY_COUNT) instanceof Number earlier
                ? (int) Math.min(earlier.longValue() + 1, Integer.MAX_VALUE)
                : 0;
    }

    private static Map<String, Object> table(BasicProperties properties) {
        return requireNonNullElse(properties.getHeaders(), Map.of());
    }

    private static byte @Nullable [] bytes(@Nullable Object value) {
        if (value instanceof LongString text) {
            return text.getBytes();
        }
        if (value == null || value instanceof byte[]) {
            return (byte[]) value;
        }
        return String.valueOf(value instanceof Date time ? time.toInstant() : value)
                .getBytes(UTF_8);
    }
}

package dev.waybill.servicebus;

import static dev.waybill.spi.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.azure.core.amqp.models.AmqpMessageBody;
import com.azure.messaging.servicebus.ServiceBusMessage;
import com.azure.messaging.servicebus.ServiceBusReceivedMessage;
import dev.waybill.Header;
import dev.waybill.spi.Frame;
import dev.waybill.spi.HeaderDialect;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.qpid.proton.amqp.Binary;
import org.jspecify.annotations.Nullable;

/** Maps frames to messages under the CloudEvents binding for AMQP, and back. This is part of the stored format. */
final class MessageFormat {
    static final String PARTITION_SESSION = "waybill-";

    private static final Pattern PARTITION = Pattern.compile(PARTITION_SESSION + "(0|[1-9][0-9]{0,4})");
    private static final String PREFIX = "cloudEvents_";
    private static final String OLD_PREFIX = "cloudEvents:";
    private static final String CONTENT_TYPE = "content-type";
    private static final int LONGEST_CONTENT_TYPE = 128;
    private static final String PACKED = "waybill-packed";
    private static final String PADDING = "waybill-padding";
    private static final int PACKED_PIECE = 30_000;
    private static final int PROPERTY_BYTES = 32 << 10;
    private static final int ALL_PROPERTY_BYTES = 64 << 10;
    private static final int PROPERTY_FRAMING = 10;
    private static final int MESSAGE_FRAMING = 400;

    private static final HeaderDialect DIALECT = new HeaderDialect(
            PREFIX, HeaderDialect.Values.UNICODE, name -> name.equals(PADDING) || name.startsWith(PACKED));

    private MessageFormat() {}

    /** A message that has been checked. The SDK's form is several times larger, and is made only as it leaves. */
    static final class Written {
        private final byte[] body;
        private final Properties properties;

        private Written(byte[] body, Properties properties) {
            this.body = body;
            this.properties = properties;
        }

        /** The most that it takes in a batch. */
        int bytes() {
            return body.length + properties.bytes + MESSAGE_FRAMING;
        }

        ServiceBusMessage message(@Nullable String session, @Nullable Instant due) {
            ServiceBusMessage message = new ServiceBusMessage(body).setContentType(properties.contentType);
            Map<String, Object> values = message.getApplicationProperties();
            for (int i = 0; i < properties.pairs.size(); i += 2) {
                values.put(properties.pairs.get(i), properties.pairs.get(i + 1));
            }
            if (due != null) { // AMQP counts milliseconds, and rounding down would make it early.
                message.setScheduledEnqueueTime(
                        due.plusNanos(999_999).truncatedTo(ChronoUnit.MILLIS).atOffset(ZoneOffset.UTC));
            }
            return session == null ? message : message.setSessionId(session);
        }
    }

    /** @throws TransportException if the service would refuse it, and with it the rest of its batch */
    static Written write(Frame frame) {
        Properties properties = new Properties();
        byte[] body = DIALECT.write(frame, properties::add);
        properties.pad();
        if (properties.bytes > ALL_PROPERTY_BYTES) {
            throw tooLarge("Its headers take", properties.bytes, ALL_PROPERTY_BYTES);
        }
        return new Written(body, properties);
    }

    /** On a keyed topic, another producer's session id is the key of a message that has none. */
    static Frame read(ServiceBusReceivedMessage message, boolean keyed) {
        Map<String, Object> properties = message.getApplicationProperties();
        List<Header> headers = new ArrayList<>(properties.size() + 2);
        properties.forEach((name, value) -> {
            if (name.equals(PACKED)) {
                headers.add(Header.of(name, joinPacked(properties)));
            } else if (!name.equals(PADDING) && !name.startsWith(PACKED)) {
                headers.add(new Header(
                        name.startsWith(OLD_PREFIX) ? PREFIX + name.substring(OLD_PREFIX.length()) : name,
                        bytes(value)));
            }
        });
        if (message.getContentType() != null) {
            headers.add(Header.of(CONTENT_TYPE, message.getContentType()));
        }
        byte[] body = body(message.getRawAmqpMessage().getBody());
        Frame frame = DIALECT.read(body, headers);
        String session = message.getSessionId();
        if (keyed && frame.key() == null && session != null && partition(session) < 0) {
            headers.add(Header.of(PREFIX + "partitionkey", session));
            return DIALECT.read(body, headers);
        }
        return frame;
    }

    /** The partition that a session is, or -1. */
    static int partition(@Nullable String session) {
        return session != null && PARTITION.matcher(session).matches()
                ? Integer.parseInt(session, PARTITION_SESSION.length(), session.length(), 10)
                : -1;
    }

    private static String joinPacked(Map<String, Object> properties) {
        StringBuilder packed = new StringBuilder();
        for (int piece = 0; properties.containsKey(packedName(piece)); piece++) {
            packed.append(properties.get(packedName(piece)));
        }
        return packed.toString();
    }

    private static String packedName(int piece) {
        return piece == 0 ? PACKED : PACKED + "-" + piece;
    }

    private static byte[] body(AmqpMessageBody body) {
        Object content = switch (body.getBodyType()) {
            case DATA -> body.getFirstData();
            case VALUE -> body.getValue();
            case SEQUENCE -> body.getSequence();
        };
        return requireNonNullElse(bytes(content), new byte[0]);
    }

    private static byte @Nullable [] bytes(@Nullable Object value) {
        if (value == null || value instanceof byte[]) {
            return (byte[]) value;
        }
        if (value instanceof Binary binary) {
            return Arrays.copyOfRange(
                    binary.getArray(), binary.getArrayOffset(), binary.getArrayOffset() + binary.getLength());
        }
        return (value instanceof Date time ? time.toInstant() : value)
                .toString()
                .getBytes(UTF_8);
    }

    private static TransportException tooLarge(String what, int bytes, int limit) {
        return new TransportException(
                Fault.REFUSED,
                "%s %d bytes, and Service Bus allows %d. Move some to the body.".formatted(what, bytes, limit));
    }

    /** Collects one message's application properties. */
    private static final class Properties {
        /** Each name, and then its value. */
        private final List<String> pairs = new ArrayList<>(16);

        private @Nullable String contentType;
        private int bytes;
        private int characters;

        void add(String name, String value) {
            if (name.equals(PACKED)) {
                for (int from = 0; from < value.length(); from += PACKED_PIECE) {
                    put(
                            packedName(from / PACKED_PIECE),
                            value.substring(from, Math.min(value.length(), from + PACKED_PIECE)));
                }
            } else if (name.equals(CONTENT_TYPE) && isSymbol(value)) {
                contentType = value;
            } else {
                put(name, value);
            }
        }

        /** The SDK makes room for two bytes a character, and overflows on text that takes three. Spaces take one. */
        void pad() {
            if (bytes > 2 * characters) {
                put(PADDING, " ".repeat(bytes - 2 * characters));
            }
        }

        private void put(String name, String value) {
            int size = name.length() + Text.utf8Length(name, value);
            if (size > PROPERTY_BYTES) {
                throw tooLarge("Its header " + quote(name) + " takes", size, PROPERTY_BYTES);
            }
            pairs.add(name);
            pairs.add(value);
            bytes += size + PROPERTY_FRAMING;
            characters += name.length() + value.length();
        }

        private static boolean isSymbol(String value) {
            return !value.isEmpty()
                    && value.length() <= LONGEST_CONTENT_TYPE
                    && Text.utf8Length(CONTENT_TYPE, value) == value.length();
        }
    }
}

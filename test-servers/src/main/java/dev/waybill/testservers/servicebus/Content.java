package dev.waybill.testservers.servicebus;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.messaging.ApplicationProperties;
import org.apache.qpid.proton.amqp.messaging.Data;
import org.apache.qpid.proton.amqp.messaging.DeliveryAnnotations;
import org.apache.qpid.proton.amqp.messaging.Header;
import org.apache.qpid.proton.amqp.messaging.MessageAnnotations;
import org.apache.qpid.proton.amqp.messaging.Properties;
import org.jspecify.annotations.Nullable;

/** A message as its sender made it, within Azure's limits. It never changes, so subscriptions share it. */
final class Content {
    static final int MAX_BYTES = 256 * 1024;

    private static final int BATCH_FORMAT = 0x80013700;

    private static final int MAX_HEADER_BYTES = 64 * 1024;
    private static final int MAX_PROPERTY_BYTES = 32 * 1024;
    private static final int MAX_ID_LENGTH = 128;
    private static final Symbol SCHEDULED_FOR = Symbol.valueOf("x-opt-scheduled-enqueue-time");
    private static final Symbol PARTITION_KEY = Symbol.valueOf("x-opt-partition-key");

    final Header header;
    final Map<Symbol, Object> annotations;
    final Properties properties;

    private final byte[] bytes;
    private final int propertiesAt;
    private final int userPropertiesAt;
    private final int bodyAt;

    private Content(byte[] bytes, boolean checked) {
        this.bytes = bytes;
        ByteBuffer in = ByteBuffer.wrap(bytes);
        header = Objects.requireNonNullElseGet(Codec.readIf(Header.class, in), Header::new);
        Codec.readIf(DeliveryAnnotations.class, in);
        MessageAnnotations annotated = Codec.readIf(MessageAnnotations.class, in);
        annotations = annotated == null || annotated.getValue() == null ? Map.of() : annotated.getValue();
        propertiesAt = in.position();
        properties = Objects.requireNonNullElseGet(Codec.readIf(Properties.class, in), Properties::new);
        userPropertiesAt = in.position();
        Map<String, Object> user = readUserProperties(in);
        bodyAt = in.position();
        if (checked) {
            checkLimits(user);
        }
    }

    static Content of(byte[] message) {
        checkSize(message);
        return new Content(message, true);
    }

    /** The messages of a transfer: one, or those of a batch. */
    static List<Content> allOf(byte[] transfer, int format) {
        if (format != BATCH_FORMAT) {
            return List.of(of(transfer));
        }
        checkSize(transfer);
        ByteBuffer in = ByteBuffer.wrap(transfer).position(new Content(transfer, false).bodyAt);
        List<Content> messages = new ArrayList<>();
        for (Data data; (data = Codec.readIf(Data.class, in)) != null; ) {
            messages.add(of(data.getValue()));
        }
        if (messages.isEmpty()) {
            throw Refusal.Reason.NOT_ALLOWED.because("The batch holds no message.");
        }
        return messages;
    }

    static Content of(Binary message) {
        int from = message.getArrayOffset();
        return of(Arrays.copyOfRange(message.getArray(), from, from + message.getLength()));
    }

    static void checkId(String name, @Nullable Object id) {
        if (id instanceof String text && text.length() > MAX_ID_LENGTH) {
            throw Refusal.Reason.OUT_OF_RANGE.because(
                    "The " + name + " exceeds the limit of " + MAX_ID_LENGTH + " characters.");
        }
    }

    int size() {
        return bytes.length;
    }

    @Nullable
    String sessionId() {
        String id = properties.getGroupId();
        return id == null || id.isEmpty() ? null : id;
    }

    /** How long its sender wants it held back from now. Zero or less means not at all. */
    long delay() {
        return annotations.get(SCHEDULED_FOR) instanceof Date time
                ? time.toInstant().toEpochMilli() - System.currentTimeMillis()
                : 0;
    }

    long timeToLive() {
        return header.getTtl() == null ? Long.MAX_VALUE : header.getTtl().longValue();
    }

    Map<String, Object> userProperties() {
        return readUserProperties(ByteBuffer.wrap(bytes).position(userPropertiesAt));
    }

    /** A copy with these user properties added or replaced, which must still be within the limits if checked. */
    Content with(Map<?, ?> changes, boolean checked) {
        if (changes.isEmpty()) {
            return this;
        }
        Map<String, Object> user = new LinkedHashMap<>(userProperties());
        changes.forEach((name, value) -> user.put(name.toString(), value));
        byte[] changed = Codec.prepend(
                bytes,
                bodyAt,
                header,
                new MessageAnnotations(annotations),
                properties,
                new ApplicationProperties(user));
        return checked ? of(changed) : new Content(changed, false);
    }

    /** The message under the header and annotations of one delivery. */
    byte[] encode(Header delivery, Map<Symbol, Object> stamps) {
        return Codec.prepend(bytes, propertiesAt, delivery, new MessageAnnotations(stamps));
    }

    private static Map<String, Object> readUserProperties(ByteBuffer in) {
        ApplicationProperties section = Codec.readIf(ApplicationProperties.class, in);
        return section == null || section.getValue() == null ? Map.of() : section.getValue();
    }

    private static void checkSize(byte[] message) {
        if (message.length > MAX_BYTES) {
            throw tooLarge("The message", MAX_BYTES);
        }
    }

    private void checkLimits(Map<String, Object> user) {
        checkId("message id", properties.getMessageId());
        checkId("session id", properties.getGroupId());
        checkId("reply-to session id", properties.getReplyToGroupId());
        checkId("partition key", annotations.get(PARTITION_KEY));
        if (bodyAt > MAX_HEADER_BYTES) {
            throw tooLarge("The message's header, with all its properties,", MAX_HEADER_BYTES);
        }
        boolean mayHoldALargeOne = bodyAt > MAX_PROPERTY_BYTES;
        user.forEach((name, value) -> {
            if (value instanceof Map
                    || value instanceof List
                    || (value != null && value.getClass().isArray())) {
                throw Refusal.Reason.NOT_ALLOWED.because("The property '" + name + "' is not of a simple type.");
            }
            if (mayHoldALargeOne && Codec.write(name, value).length > MAX_PROPERTY_BYTES) {
                throw tooLarge("The property '" + name + "'", MAX_PROPERTY_BYTES);
            }
        });
    }

    private static Refusal tooLarge(String what, int limit) {
        return Refusal.Reason.TOO_LARGE.because(what + " exceeds the limit of " + limit + " bytes.");
    }
}

package dev.waybill.pubsub;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import com.google.pubsub.v1.PubsubMessage;
import dev.waybill.Header;
import dev.waybill.spi.Frame;
import dev.waybill.spi.HeaderDialect;
import dev.waybill.spi.NativeNames;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Maps frames to and from Pub/Sub's messages. This is part of the stored format. */
final class MessageFormat {
    private static final int MOST_ATTRIBUTES = 100;
    private static final int LONGEST_ORDERING_KEY = 1024;
    private static final String KEY = "ce_partitionkey";
    private static final String KEY_ATTRIBUTE = "ce-partitionkey";
    private static final String ID = "ce_id";

    /** What other readers need to see a CloudEvent. */
    private static final Set<String> ESSENTIAL = Set.of("ce_specversion", ID, "ce_source", "ce_type", "content-type");

    private static final HeaderDialect DIALECT = new HeaderDialect(
            "ce-",
            HeaderDialect.Values.UNICODE,
            name -> name.regionMatches(true, 0, "goog", 0, 4) || name.startsWith(Overflow.PREFIX));

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Plain(byte @Nullable [] key, byte @Nullable [] body, List<Header> headers) implements Frame {}

    private MessageFormat() {}

    /** The key itself if Pub/Sub can take it, and otherwise its hash. Empty, which has no order, for no key. */
    static String orderingKey(byte @Nullable [] key) {
        if (key == null) {
            return "";
        }
        boolean fits = key.length > 0
                && key.length <= LONGEST_ORDERING_KEY
                && UnsafeByteOperations.unsafeWrap(key).isValidUtf8();
        return fits ? new String(key, UTF_8) : "waybill-" + NativeNames.hash(key);
    }

    /** @throws TransportException if Pub/Sub would refuse it, and so fail its whole batch */
    static PubsubMessage write(Frame frame, String orderingKey) {
        PubsubMessage message = whole(frame, orderingKey)
                .or(() -> overflowing(frame, orderingKey, header -> !isShort(header)))
                .or(() -> overflowing(
                        frame, orderingKey, header -> !isShort(header) || !ESSENTIAL.contains(header.name())))
                .or(() -> overflowing(frame, orderingKey, header -> true))
                .orElseThrow(
                        () -> new TransportException(
                                Fault.REFUSED,
                                "Its headers need more than Pub/Sub's 100 attributes of 1,024 bytes, which carry about 70 KiB. Move some into the payload."));
        if (message.getData().isEmpty() && message.getAttributesCount() == 0) {
            throw new TransportException(Fault.REFUSED, "Pub/Sub takes no message with neither a body nor a header.");
        }
        return message;
    }

    /** Another producer's message gets its ordering key as its key, and Pub/Sub's id if it has none. */
    static Frame read(PubsubMessage message) {
        Map<String, String> attributes = message.getAttributesMap();
        Optional<List<Header>> overflow = Overflow.read(attributes);
        List<Header> visible = new ArrayList<>(attributes.size());
        attributes.forEach((name, value) -> {
            if (overflow.isEmpty() || !name.startsWith(Overflow.PREFIX)) {
                visible.add(new Header(name, value.getBytes(UTF_8)));
            }
        });
        Frame frame = DIALECT.read(message.getData().toByteArray(), visible);
        byte[] key = frame.key();
        List<Header> headers = new ArrayList<>(frame.headers());
        for (Header header : overflow.orElse(List.of())) {
            if (key == null && header.value() != null && header.name().equals(KEY)) {
                key = header.value();
            } else {
                headers.add(header);
            }
        }
        ByteString orderingKey = message.getOrderingKeyBytes();
        if (key == null && !orderingKey.isEmpty()) {
            key = orderingKey.toByteArray();
        }
        if (Header.last(headers, ID) == null) {
            headers.add(Header.of(ID, message.getMessageId()));
        }
        return new Plain(key, frame.body(), headers);
    }

    private static Optional<PubsubMessage> whole(Frame frame, String orderingKey) {
        return message(frame, orderingKey, new HashMap<>());
    }

    /** Headers of one name go together, which keeps their order. */
    private static Optional<PubsubMessage> overflowing(Frame frame, String orderingKey, Predicate<Header> goes) {
        List<Header> all = new ArrayList<>(frame.headers());
        byte[] key = frame.key();
        if (key != null) {
            all.removeIf(header -> header.name().equals(KEY));
            all.add(new Header(KEY, key));
        }
        Set<String> going = all.stream().filter(goes).map(Header::name).collect(Collectors.toSet());
        Map<String, String> attributes = new HashMap<>();
        Overflow.write(
                all.stream().filter(header -> going.contains(header.name())).toList(), attributes);
        all.removeIf(header -> going.contains(header.name()));
        return message(new Plain(null, frame.body(), all), orderingKey, attributes);
    }

    private static Optional<PubsubMessage> message(Frame frame, String orderingKey, Map<String, String> attributes) {
        byte[] body = DIALECT.write(frame, attributes::put);
        if (!orderingKey.isEmpty() && (body.length > 0 || attributes.size() > 1)) {
            attributes.remove(KEY_ATTRIBUTE, orderingKey);
        }
        if (attributes.size() > MOST_ATTRIBUTES) {
            return Optional.empty();
        }
        for (String value : attributes.values()) {
            if (value.length() > Overflow.LONGEST_VALUE / 3 && value.getBytes(UTF_8).length > Overflow.LONGEST_VALUE) {
                return Optional.empty();
            }
        }
        return Optional.of(PubsubMessage.newBuilder()
                .setData(UnsafeByteOperations.unsafeWrap(body))
                .putAllAttributes(attributes)
                .setOrderingKey(orderingKey)
                .build());
    }

    private static boolean isShort(Header header) {
        byte[] value = header.value();
        return value == null || value.length <= Overflow.LONGEST_VALUE;
    }
}

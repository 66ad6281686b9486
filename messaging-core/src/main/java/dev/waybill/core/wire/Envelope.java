package dev.waybill.core.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.Codec;
import dev.waybill.CodecException;
import dev.waybill.EncodedMessage;
import dev.waybill.Header;
import dev.waybill.Position;
import dev.waybill.Topic;
import dev.waybill.spi.Delivery;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Reads a delivery as a CloudEvent, whether it is in binary mode, in structured mode or bare. Nothing is parsed until
 * it is asked for. Safe on any thread: a race only repeats the work.
 */
public final class Envelope {
    private static final String STRUCTURED = "application/cloudevents";

    private final Source source;
    private final Delivery delivery;
    private final boolean structured;
    private @Nullable Parsed parsed;

    /**
     * Where deliveries come from.
     *
     * @param codec the topic's
     * @param redelivers whether they are the group's own replayed and retried copies, whose bookkeeping can be trusted
     * @param toBinary turns a structured-mode event into binary mode, or throws {@link CodecException}
     */
    public record Source(
            Topic<?> topic,
            Optional<String> group,
            Codec<?> codec,
            boolean redelivers,
            UnaryOperator<EncodedMessage> toBinary) {
        /** The source of the same group's redeliveries. */
        public Source redelivering() {
            return new Source(topic, group, codec, true, toBinary);
        }
    }

    /** The message as it came and in binary mode, which it stands in for when it is malformed. */
    private record Parsed(
            EncodedMessage original,
            EncodedMessage binary,
            @Nullable CodecException malformed) {}

    /** Wraps a delivery. */
    public Envelope(Source source, Delivery delivery) {
        this(source, delivery, isStructured(delivery));
    }

    /** Wraps a delivery of which {@link #isStructured} has been asked. */
    public Envelope(Source source, Delivery delivery, boolean structured) {
        this.source = source;
        this.delivery = delivery;
        this.structured = structured;
    }

    /** Whether the body is a whole event, and not just its data. */
    public static boolean isStructured(Delivery delivery) {
        return namesAnEvent(delivery.header(Headers.CONTENT_TYPE));
    }

    /** The same delivery, read as if it held another message. */
    Envelope replacedBy(EncodedMessage replacement) {
        Envelope replaced = new Envelope(source, delivery, structured);
        replaced.parsed = parse(replacement);
        return replaced;
    }

    Source source() {
        return source;
    }

    Delivery delivery() {
        return delivery;
    }

    /** The payload's bytes; null for a tombstone. */
    byte @Nullable [] data() {
        if (isAsDelivered()) {
            return delivery.body();
        }
        Parsed read = parsed();
        if (read.malformed() != null) {
            throw read.malformed();
        }
        return read.binary().body();
    }

    boolean isTombstone() {
        return (parsed == null ? delivery.body() : original().body()) == null;
    }

    String id() {
        Optional<String> stated = isAsDelivered()
                ? Headers.text(delivery.header(Headers.KEPT_ID)).or(() -> text(Headers.ID))
                : Optional.empty();
        return stated.orElseGet(() -> original().id());
    }

    /** The message as it was published. */
    EncodedMessage original() {
        return parsed().original();
    }

    /** The headers, with a structured event's attributes among them. */
    List<Header> headers() {
        return parsed().binary().headers();
    }

    /** The text of one of {@link #headers()}. */
    Optional<String> text(String name) {
        return isAsDelivered() ? Headers.text(delivery.header(name)) : Headers.text(headers(), name);
    }

    Optional<String> key() {
        return Optional.ofNullable(parsed == null ? delivery.key() : original().key())
                .map(key -> new String(key, UTF_8));
    }

    /** The time that the message itself gives, which a copy of it would give too. */
    Optional<Instant> statedTime() {
        return Headers.time(text(Headers.TIME)).or(() -> Ids.time(id()));
    }

    Instant time() {
        return statedTime()
                .or(() -> Headers.time(delivery.headers(), Headers.KEPT_TIME))
                .orElseGet(() -> Instant.ofEpochMilli(delivery.timestamp()));
    }

    static Optional<String> statedId(List<Header> headers) {
        return Headers.text(headers, Headers.KEPT_ID).or(() -> Headers.text(headers, Headers.ID));
    }

    private Parsed parsed() {
        Parsed read = parsed;
        if (read == null) {
            List<Header> headers = delivery.headers();
            String id = statedId(headers).orElseGet(this::derivedId);
            if (Headers.anyOwn(headers)) {
                headers = Headers.without(
                        headers,
                        Headers.KEPT_ID,
                        Headers.KEPT_TIME,
                        Headers.ATTEMPT,
                        DeadLetterFormat.PREFIX,
                        DelayFormat.DUE,
                        DelayFormat.PREFIX);
            }
            read = parse(new EncodedMessage(source.topic(), id, delivery.key(), delivery.body(), headers));
            parsed = read;
        }
        return read;
    }

    private Parsed parse(EncodedMessage message) {
        if (!namesAnEvent(Header.last(message.headers(), Headers.CONTENT_TYPE))) {
            return new Parsed(message, message, null);
        }
        try {
            EncodedMessage binary = source.toBinary().apply(message);
            return new Parsed(
                    new EncodedMessage(message.topic(), binary.id(), message.key(), message.body(), message.headers()),
                    binary,
                    null);
        } catch (CodecException malformed) {
            return new Parsed(message, message, malformed);
        }
    }

    /** An id that is the same on every redelivery. The time tells a topic from its namesake. */
    private String derivedId() {
        Position at = delivery.position();
        if (at == null) {
            return Ids.next(delivery.timestamp());
        }
        String place = source.topic().name() + "/" + at.partition() + "/" + at.offset() + "/" + delivery.timestamp();
        return UUID.nameUUIDFromBytes(place.getBytes(UTF_8)).toString();
    }

    /** Whether the delivery can answer for itself, which spares converting all of its headers. */
    private boolean isAsDelivered() {
        return parsed == null && !structured;
    }

    private static boolean namesAnEvent(@Nullable Header contentType) {
        byte[] type = contentType == null ? null : contentType.value();
        return type != null
                && type.length >= STRUCTURED.length()
                && Headers.startsWith(new String(type, ISO_8859_1).strip(), STRUCTURED);
    }
}

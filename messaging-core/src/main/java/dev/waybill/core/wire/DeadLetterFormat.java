package dev.waybill.core.wire;

import static dev.waybill.spi.Text.quote;

import dev.waybill.DeadLetter;
import dev.waybill.EncodedMessage;
import dev.waybill.Header;
import dev.waybill.Position;
import dev.waybill.core.runtime.Failures;
import dev.waybill.spi.Delivery;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The copies of a failed message: dead letters, replays and durable retries. Each is the original, with headers that
 * replace any earlier ones.
 */
public final class DeadLetterFormat {
    static final String PREFIX = "waybill-dead-";

    private static final String REASON = PREFIX + "reason";
    private static final String STACK = PREFIX + "stack";
    private static final String ATTEMPTS = PREFIX + "attempts";
    private static final String TIME = PREFIX + "time";
    private static final String TOPIC = PREFIX + "topic";
    private static final String GROUP = PREFIX + "group";
    private static final String POSITION = PREFIX + "position";
    private static final String KEPT = PREFIX + "kept";
    private static final int MOST_COUNTED = 999_999_999;
    private static final Pattern COUNT = Pattern.compile("[0-9]{1,9}");
    private static final Pattern PLACE = Pattern.compile("([0-9]{1,9}):([0-9]{1,18}|[0-8][0-9]{18})");

    private DeadLetterFormat() {}

    /** The dead letter for a message. */
    public static EncodedMessage write(ReceivedMessage<?> message, Throwable failure, Instant now) {
        Envelope envelope = message.envelope();
        List<Header> headers = identified(envelope);
        headers.add(Header.of(REASON, Failures.summary(failure)));
        headers.add(Header.of(STACK, Failures.stack(failure)));
        headers.add(Header.of(ATTEMPTS, Integer.toString(message.attempt())));
        headers.add(Header.of(TIME, now.toString()));
        headers.add(Header.of(TOPIC, message.topic()));
        headers.add(Header.of(GROUP, message.group().orElseThrow()));
        addPosition(headers, origin(message));
        return EnvelopeWriter.withHeaders(envelope.original(), headers);
    }

    /** The copy of a message that comes back to its group for the next attempt. */
    public static EncodedMessage retry(ReceivedMessage<?> message) {
        List<Header> headers = identified(message.envelope());
        headers.add(Header.of(Headers.ATTEMPT, Integer.toString(Math.min(message.attempt() + 1, MOST_COUNTED))));
        addPosition(headers, origin(message));
        return EnvelopeWriter.withHeaders(message.encoded(), headers);
    }

    /** The attempt that a redelivered copy is due. */
    public static int attempt(Delivery copy) {
        return Math.max(1, count(Headers.text(copy.header(Headers.ATTEMPT))));
    }

    private static int count(Optional<String> text) {
        return text.filter(COUNT.asMatchPredicate()).map(Integer::valueOf).orElse(0);
    }

    /** Where the original is, which a redelivered copy has been told. */
    private static Optional<Position> origin(ReceivedMessage<?> message) {
        return message.envelope().source().redelivers() ? position(message.envelope()) : message.position();
    }

    /** Reads a letter. One that lacks its cause, having been put there by hand, still opens. */
    public static DeadLetter read(Envelope envelope) {
        return new Letter(envelope);
    }

    /** The copy of a letter that goes back to its group. */
    public static EncodedMessage replay(Envelope letter) {
        List<Header> headers = identified(letter);
        addPosition(headers, position(letter));
        return EnvelopeWriter.withHeaders(letter.original(), headers);
    }

    /** The copy of a letter that stays a letter. */
    public static EncodedMessage keep(Envelope letter, Instant now) {
        List<Header> headers = Headers.without(letter.delivery().headers(), KEPT);
        headers.add(Header.of(KEPT, now.toString()));
        return EnvelopeWriter.keepingId(EnvelopeWriter.withHeaders(letter.original(), headers));
    }

    /** When this copy of a letter was written. */
    public static Instant shelved(Envelope letter) {
        return Headers.time(letter.delivery().headers(), KEPT).orElseGet(read(letter)::time);
    }

    /** The original's headers, with whatever of its id and times would not survive copying. */
    private static List<Header> identified(Envelope envelope) {
        List<Header> headers =
                new ArrayList<>(EnvelopeWriter.keepingId(envelope.original()).headers());
        if (envelope.statedTime().isEmpty()) {
            headers.add(Header.of(Headers.KEPT_TIME, envelope.time().toString()));
        }
        DelayFormat.due(envelope.delivery()).map(DelayFormat::due).ifPresent(headers::add);
        return headers;
    }

    private static void addPosition(List<Header> headers, Optional<Position> position) {
        position.ifPresent(at -> headers.add(Header.of(POSITION, at.partition() + ":" + at.offset())));
    }

    private static Optional<Position> position(Envelope envelope) {
        return text(envelope, POSITION)
                .map(PLACE::matcher)
                .filter(Matcher::matches)
                .map(place -> new Position(Integer.parseInt(place.group(1)), Long.parseLong(place.group(2))));
    }

    private static Optional<String> text(Envelope envelope, String name) {
        return Headers.text(envelope.delivery().headers(), name);
    }

    private record Letter(Envelope envelope) implements DeadLetter {
        @Override
        public String id() {
            return encoded().id();
        }

        @Override
        public Optional<String> key() {
            return envelope.key();
        }

        @Override
        public byte[] body() {
            byte[] body = encoded().body();
            return body == null ? new byte[0] : body.clone();
        }

        @Override
        public Map<String, String> headers() {
            return Headers.ofPublisher(encoded().headers());
        }

        @Override
        public EncodedMessage encoded() {
            return envelope.original();
        }

        @Override
        public String reason() {
            return text(envelope, REASON).orElse("");
        }

        @Override
        public String stackTrace() {
            return text(envelope, STACK).orElse("");
        }

        @Override
        public int attempts() {
            return count(text(envelope, ATTEMPTS));
        }

        @Override
        public Instant time() {
            Delivery delivery = envelope.delivery();
            return Headers.time(delivery.headers(), TIME).orElseGet(() -> Instant.ofEpochMilli(delivery.timestamp()));
        }

        @Override
        public String topic() {
            return envelope.source().topic().name();
        }

        @Override
        public String group() {
            return envelope.source().group().orElseThrow();
        }

        @Override
        public Optional<Position> position() {
            return DeadLetterFormat.position(envelope);
        }

        @Override
        public String toString() {
            return "dead letter " + quote(id()) + " of " + group() + " on " + topic() + ": " + quote(reason());
        }
    }
}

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

/** A dead letter is the original message, with the cause in headers that replace any earlier ones. */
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
    private static final Pattern COUNT = Pattern.compile("[0-9]{1,9}");
    private static final Pattern PLACE = Pattern.compile("([0-9]{1,9}):([0-9]{1,18}|[0-8][0-9]{18})");

    private DeadLetterFormat() {}

    /**
     * The dead letter for a message.
     *
     * @param replayed whether this delivery is a replayed copy, which knows the original's position
     */
    public static EncodedMessage write(ReceivedMessage<?> message, boolean replayed, Throwable failure, Instant now) {
        Envelope envelope = message.envelope();
        List<Header> headers = identified(envelope);
        headers.add(Header.of(REASON, Failures.summary(failure)));
        headers.add(Header.of(STACK, Failures.stack(failure)));
        headers.add(Header.of(ATTEMPTS, Integer.toString(message.attempt())));
        headers.add(Header.of(TIME, now.toString()));
        headers.add(Header.of(TOPIC, message.topic()));
        headers.add(Header.of(GROUP, message.group().orElseThrow()));
        addPosition(headers, replayed ? position(envelope) : message.position());
        return EnvelopeWriter.withHeaders(envelope.original(), headers);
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

    /** The original's headers, with whatever of its id and time would not survive copying. */
    private static List<Header> identified(Envelope envelope) {
        List<Header> headers =
                new ArrayList<>(EnvelopeWriter.keepingId(envelope.original()).headers());
        if (envelope.statedTime().isEmpty()) {
            headers.add(Header.of(Headers.KEPT_TIME, envelope.time().toString()));
        }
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
            return text(envelope, ATTEMPTS)
                    .filter(COUNT.asMatchPredicate())
                    .map(Integer::valueOf)
                    .orElse(0);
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

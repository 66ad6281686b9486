package dev.waybill.core.wire;

import dev.waybill.EncodedMessage;
import dev.waybill.Header;
import dev.waybill.Topic;
import dev.waybill.spi.Delivery;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/** The headers of a message that waits on a ladder. Its key is one of them, so that it has no order to keep there. */
public final class DelayFormat {
    /** The time that its publisher asked for, which it keeps for its age to count from. Readers are not shown it. */
    static final String DUE = Headers.OWN + "due";

    static final String PREFIX = Headers.OWN + "delay-";
    private static final String END = PREFIX + "end";
    private static final String STAY = PREFIX + "stay";
    private static final String KEY = PREFIX + "key";

    private DelayFormat() {}

    /** The header that has a published message wait. */
    public static Header due(Instant time) {
        return Header.of(DUE, time.toString());
    }

    /** The time that a message's publisher asked for. */
    public static Optional<Instant> due(List<Header> headers) {
        return Headers.time(headers, DUE);
    }

    static Optional<Instant> due(Delivery delivery) {
        return Headers.time(Headers.text(delivery.header(DUE)));
    }

    /** The copy that waits on a rung until {@code leaves}, and on the ladder until {@code end}. */
    public static EncodedMessage park(EncodedMessage message, Instant leaves, Instant end) {
        List<Header> headers = Headers.without(message.headers(), PREFIX);
        headers.add(nanos(END, end));
        headers.add(nanos(STAY, leaves));
        if (message.key() != null) {
            headers.add(new Header(KEY, message.key()));
        }
        return new EncodedMessage(message.topic(), message.id(), null, message.body(), headers);
    }

    /** The message that a copy stands for. */
    public static EncodedMessage unpark(Delivery parked, Topic<?> topic) {
        Header key = parked.header(KEY);
        List<Header> headers = Headers.without(parked.headers(), PREFIX);
        return new EncodedMessage(
                topic,
                Envelope.statedId(headers).orElse(""),
                key == null ? parked.key() : key.value(),
                parked.body(),
                headers);
    }

    /** When a copy leaves the ladder. One that does not say has no reason to wait. */
    public static Instant end(Delivery parked) {
        return time(parked, END).orElse(Instant.EPOCH);
    }

    /** How much longer a copy stays on its rung. */
    public static Duration stayLeft(Delivery parked, Instant now) {
        return Duration.between(now, time(parked, STAY).orElse(now));
    }

    /** A number, since formatting and parsing dates would cost more than the rest of a move. */
    private static Header nanos(String name, Instant time) {
        return Header.of(name, Long.toString(ChronoUnit.NANOS.between(Instant.EPOCH, time)));
    }

    private static Optional<Instant> time(Delivery parked, String name) {
        try {
            return Headers.text(parked.header(name)).map(text -> Instant.EPOCH.plusNanos(Long.parseLong(text)));
        } catch (NumberFormatException malformed) {
            return Optional.empty();
        }
    }
}

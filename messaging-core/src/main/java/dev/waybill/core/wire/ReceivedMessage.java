package dev.waybill.core.wire;

import static dev.waybill.spi.Text.quote;

import dev.waybill.Codec;
import dev.waybill.EncodedMessage;
import dev.waybill.Expiry;
import dev.waybill.Message;
import dev.waybill.Position;
import dev.waybill.Topic;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One attempt's view of a delivery.
 *
 * @param <T> the payload type
 */
public final class ReceivedMessage<T> implements Message<T> {
    private final Envelope envelope;

    private final int attempt;
    private volatile @Nullable T payload;

    /** A message that is decoded when its payload is first asked for. */
    public ReceivedMessage(Envelope envelope, int attempt) {
        this.envelope = envelope;

        this.attempt = attempt;
    }

    /** The same attempt at a message that a behaviour has changed. */
    public ReceivedMessage<T> replacedBy(EncodedMessage replacement) {
        return new ReceivedMessage<>(envelope.replacedBy(replacement), attempt);
    }

    Envelope envelope() {
        return envelope;
    }

    /** The descriptor that it is read by. */
    @SuppressWarnings("unchecked") // A subscription reads only topics of its payload type.
    public Topic<T> descriptor() {
        return (Topic<T>) envelope.source().topic();
    }

    /** How long ago it was published, or fell due if it was delayed. */
    public Duration age(Instant now) {
        Instant start = DelayFormat.due(envelope.delivery())
                .filter(due -> !due.isAfter(now) && due.isAfter(time()))
                .orElseGet(this::time);
        return start.isAfter(now) ? Duration.ZERO : Duration.between(start, now);
    }

    /** Whether its own time has run out, or it has reached the greatest age. */
    public boolean isStale(Expiry expiry, Instant now) {
        return Headers.time(envelope.text(Headers.EXPIRY))
                        .filter(end -> !end.isAfter(now))
                        .isPresent()
                || expiry.maxAge().filter(most -> age(now).compareTo(most) >= 0).isPresent();
    }

    @Override
    public boolean isTombstone() {
        return envelope.isTombstone();
    }

    @Override
    @SuppressWarnings("unchecked") // The codec is the descriptor's.
    public T payload() {
        T decoded = payload;
        if (decoded == null) {
            decoded = Codecs.decode((Codec<T>) envelope.source().codec(), envelope.data(), descriptor());
            payload = decoded;
        }
        return decoded;
    }

    @Override
    public String id() {
        return envelope.id();
    }

    @Override
    public Optional<String> key() {
        return envelope.key();
    }

    @Override
    public Map<String, String> headers() {
        return Headers.ofPublisher(envelope.headers());
    }

    @Override
    public Optional<String> attribute(String name) {
        return envelope.text(name.equals("datacontenttype") ? Headers.CONTENT_TYPE : Headers.ATTRIBUTE + name);
    }

    @Override
    public int attempt() {
        return attempt;
    }

    @Override
    public Instant time() {
        return envelope.time();
    }

    @Override
    public String correlationId() {
        return envelope.text(Headers.CORRELATION).orElseGet(this::id);
    }

    @Override
    public Optional<String> causationId() {
        return envelope.text(Headers.CAUSATION);
    }

    @Override
    public String topic() {
        return envelope.source().topic().name();
    }

    @Override
    public Optional<String> group() {
        return envelope.source().group();
    }

    @Override
    public Optional<Position> position() {
        return Optional.ofNullable(envelope.delivery().position());
    }

    @Override
    public EncodedMessage encoded() {
        return envelope.original();
    }

    /** Leaves out the payload and the headers, which may be confidential. */
    @Override
    public String toString() {
        return "message " + quote(id()) + " on " + topic()
                + group().map(" for "::concat).orElse("");
    }
}

package dev.waybill;

import dev.waybill.spi.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** {@code due} is given the time of the publish, and {@code expiry} the time at which the message is due. */
record PublishOptionsValue(
        Optional<String> id,
        Optional<String> key,
        Map<String, String> headers,
        Map<String, String> attributes,
        Optional<String> correlationId,
        Optional<Message<?>> cause,
        Optional<When> due,
        Optional<When> expiry,
        Optional<Compression> compression)
        implements PublishOptions {
    static final PublishOptions DEFAULTS = new PublishOptionsValue(
            Optional.empty(),
            Optional.empty(),
            Map.of(),
            Map.of(),
            Optional.empty(),
            Optional.empty(),
            Optional.empty(),
            Optional.empty(),
            Optional.empty());

    /** A fixed time, or else one that is relative to another. */
    record When(Optional<Instant> fixed, Duration after) {
        static Optional<When> at(Instant time) {
            return Optional.of(new When(Optional.of(time), Duration.ZERO));
        }

        static Optional<When> in(Duration time) {
            return Optional.of(new When(Optional.empty(), time));
        }

        Instant from(Instant start) {
            return fixed.orElse(start).plus(after);
        }
    }

    @Override
    public PublishOptions id(String value) {
        return with(copy -> copy.id = Optional.of(Rules.id("id", value)));
    }

    @Override
    public PublishOptions key(String value) {
        return with(copy -> copy.key = Optional.of(value));
    }

    @Override
    public PublishOptions header(String name, String value) {
        return with(copy -> copy.headers = Rules.withHeader(headers, name, value));
    }

    @Override
    public PublishOptions attribute(String name, String value) {
        return with(copy -> copy.attributes = Rules.withAttribute(attributes, name, value));
    }

    @Override
    public PublishOptions correlationId(String value) {
        return with(copy -> copy.correlationId = Optional.of(Rules.id("correlation id", value)));
    }

    @Override
    public PublishOptions causedBy(Message<?> message) {
        return with(copy -> {
            copy.correlationId = correlationId.or(() -> Optional.of(message.correlationId()));
            copy.cause = Optional.of(message);
        });
    }

    @Override
    public PublishOptions delay(Duration delay) {
        return with(copy -> copy.due = When.in(Rules.delay(delay)));
    }

    @Override
    public PublishOptions deliverAt(Instant time) {
        return with(copy -> copy.due = When.at(time));
    }

    @Override
    public Optional<Instant> due(Instant published) {
        Optional<Instant> time = due.map(when -> when.from(published)).filter(published::isBefore);
        time.ifPresent(at -> Rules.delay(Duration.between(published, at)));
        return time;
    }

    @Override
    public PublishOptions ttl(Duration ttl) {
        return with(copy -> copy.expiry = When.in(Rules.ttl(ttl)));
    }

    @Override
    public PublishOptions expiresAt(Instant time) {
        return with(copy -> copy.expiry = When.at(Rules.writable(time)));
    }

    @Override
    public Optional<Instant> expiry(Instant published) {
        return expiry.map(when -> when.from(due(published).orElse(published)));
    }

    @Override
    public PublishOptions compression(Compression value) {
        return with(copy -> copy.compression = Optional.of(value));
    }

    @Override
    public String toString() {
        return "PublishOptions[id=" + id.map(Text::quote).orElse("fresh") + ", headers=" + headers.keySet() + "]";
    }

    private PublishOptions with(Consumer<Copy> change) {
        Copy copy = new Copy();
        change.accept(copy);
        return copy.value();
    }

    private final class Copy {
        Optional<String> id = id();
        Optional<String> key = key();
        Map<String, String> headers = headers();
        Map<String, String> attributes = attributes();
        Optional<String> correlationId = correlationId();
        Optional<Message<?>> cause = cause();
        Optional<When> due = due();
        Optional<When> expiry = expiry();
        Optional<Compression> compression = compression();

        PublishOptions value() {
            return new PublishOptionsValue(
                    id, key, headers, attributes, correlationId, cause, due, expiry, compression);
        }
    }
}

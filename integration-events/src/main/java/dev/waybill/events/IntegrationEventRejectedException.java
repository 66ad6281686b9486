package dev.waybill.events;

import dev.waybill.Message;
import dev.waybill.MessagingException;
import org.jspecify.annotations.Nullable;

/**
 * A message was refused before any handler ran. It is dead-lettered at once, unless its version is newer than the
 * consumer's: that is retried first, since a rolling deploy may be about to replace the consumer.
 */
public final class IntegrationEventRejectedException extends MessagingException {
    private final String topic;
    private final String expectedType;
    private final int expectedVersion;
    private final Reason reason;
    private final boolean permanent;

    private IntegrationEventRejectedException(
            Message<?> message,
            EventType<?> expected,
            Reason reason,
            boolean permanent,
            String problem,
            @Nullable Throwable cause) {
        super("Rejected a message on %s (%s): %s".formatted(message.topic(), reason, problem), cause);
        this.topic = message.topic();
        this.expectedType = expected.name();
        this.expectedVersion = expected.version();
        this.reason = reason;
        this.permanent = permanent;
    }

    static IntegrationEventRejectedException forGood(
            Message<?> message, EventType<?> expected, Reason reason, String problem, @Nullable Throwable cause) {
        return new IntegrationEventRejectedException(message, expected, reason, true, problem, cause);
    }

    static IntegrationEventRejectedException tooNew(Message<?> message, EventType<?> expected, long version) {
        String problem = "it is v%d, and this consumer has %s. Upgrade the consumer.".formatted(version, expected);
        return new IntegrationEventRejectedException(message, expected, Reason.VERSION_MISMATCH, false, problem, null);
    }

    /** The topic's name. */
    public String topic() {
        return topic;
    }

    /** The type that it was read as; if it matches none, the first that the group registered on the topic. */
    public String expectedType() {
        return expectedType;
    }

    /** That type's current version. */
    public int expectedVersion() {
        return expectedVersion;
    }

    /** Why it was refused. */
    public Reason reason() {
        return reason;
    }

    @Override
    public boolean isPermanent() {
        return permanent;
    }

    /** Why a message is refused. */
    public enum Reason {
        /** It lacks a type or a version, one of its versions is not a whole number, or its body cannot be decoded. */
        MALFORMED,
        /** The group has no handler for its type. */
        TYPE_MISMATCH,
        /** It is newer than the consumer's version, or older than any that the consumer upcasts. */
        VERSION_MISMATCH,
        /** An upcaster or a parse step failed on its payload. */
        PARSE
    }
}

package dev.waybill.spi;

import dev.waybill.MessagingException;
import org.jspecify.annotations.Nullable;

/**
 * A transport's failure, classified so that the engine can act on it. Users read the message, so it names the cause and
 * the remedy, and holds no secret. If its cause is a {@link MessagingException}, users get that instead, which is how
 * an adapter throws exceptions of its own.
 */
public final class TransportException extends RuntimeException {
    private final Fault fault;

    /** What went wrong. Of a parcel, all but {@link #OUTCOME_UNKNOWN} say that it is not stored. */
    public enum Fault {
        /** The broker cannot be reached, or cannot serve for now. */
        UNAVAILABLE,
        /** A send was not confirmed, but may have been stored. */
        OUTCOME_UNKNOWN,
        /** No group would have kept the message. */
        NO_SUBSCRIBERS,
        /** The topic or group does not exist. */
        MISSING,
        /** The credentials, a right or a certificate were refused. */
        DENIED,
        /** The broker will not take this request, however often it is made. */
        REFUSED
    }

    /** A failure with no cause. */
    public TransportException(Fault fault, String message) {
        this(fault, message, null);
    }

    /** A failure with the client's own as its cause. */
    public TransportException(Fault fault, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.fault = fault;
    }

    /** What went wrong. */
    public Fault fault() {
        return fault;
    }
}

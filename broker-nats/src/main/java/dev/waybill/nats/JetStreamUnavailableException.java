package dev.waybill.nats;

import dev.waybill.ConfigurationException;

/** The server answers, but has no JetStream, or none for this account. The cause is the client's own failure. */
public final class JetStreamUnavailableException extends ConfigurationException {
    /** A failure with its remedy in the message. */
    public JetStreamUnavailableException(String message, Throwable cause) {
        super(message, cause);
    }
}

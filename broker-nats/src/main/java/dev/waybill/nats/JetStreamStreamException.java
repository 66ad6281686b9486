package dev.waybill.nats;

import dev.waybill.ConfigurationException;
import io.nats.client.JetStreamApiException;

/**
 * A stream is absent and may not be created, or the server refused to create it. The cause is the client's
 * {@link JetStreamApiException}, which has the server's error code.
 */
public final class JetStreamStreamException extends ConfigurationException {
    private final String stream;

    /** A failure with its remedy in the message. */
    public JetStreamStreamException(String stream, String message, Throwable cause) {
        super(message, cause);
        this.stream = stream;
    }

    /** The stream's name on the server. */
    public String stream() {
        return stream;
    }
}

package dev.waybill;

import org.jspecify.annotations.Nullable;

/** The broker did not answer in time. */
public final class BrokerUnavailableException extends MessagingException {

    /** An outage. */
    public BrokerUnavailableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}

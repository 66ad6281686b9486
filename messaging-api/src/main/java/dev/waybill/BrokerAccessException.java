package dev.waybill;

import org.jspecify.annotations.Nullable;

/** The broker refused the credentials or a right, or its certificate was refused. */
public final class BrokerAccessException extends MessagingException {

    /** A refusal. */
    public BrokerAccessException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}

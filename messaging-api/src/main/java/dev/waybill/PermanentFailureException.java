package dev.waybill;

import org.jspecify.annotations.Nullable;

/** Thrown by a handler to say that its message can never succeed, so that it is not retried. */
public class PermanentFailureException extends MessagingException {

    /** A failure with no cause. */
    public PermanentFailureException(String message) {
        super(message);
    }

    /** A failure with a cause. */
    public PermanentFailureException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    @Override
    public final boolean isPermanent() {
        return true;
    }
}

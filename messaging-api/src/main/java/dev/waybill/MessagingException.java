package dev.waybill;

import org.jspecify.annotations.Nullable;

/** The root of Waybill's exceptions. */
public class MessagingException extends RuntimeException {

    /** A failure with no cause. */
    public MessagingException(String message) {
        super(message);
    }

    /** A failure with a cause. */
    public MessagingException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /**
     * Whether trying again cannot help. A handler that throws a permanent exception, or one caused by it, has its
     * message dead-lettered at once.
     */
    public boolean isPermanent() {
        return false;
    }
}

package dev.waybill;

/** A validator refused a payload, or a key, id or header breaks a rule. Nothing was sent. */
public final class InvalidMessageException extends PermanentFailureException {

    /** A broken rule. */
    public InvalidMessageException(String message) {
        super(message);
    }

    /** A validator's refusal. */
    public InvalidMessageException(String message, Throwable cause) {
        super(message, cause);
    }
}

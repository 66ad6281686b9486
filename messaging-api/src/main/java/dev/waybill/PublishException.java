package dev.waybill;

import org.jspecify.annotations.Nullable;

/** The broker did not confirm a message. */
public class PublishException extends MessagingException {
    private final String messageId;
    private final boolean outcomeUnknown;

    /** A failure of that message. */
    public PublishException(String message, String messageId, boolean outcomeUnknown, @Nullable Throwable cause) {
        super(message, cause);
        this.messageId = messageId;
        this.outcomeUnknown = outcomeUnknown;
    }

    /** The message's id. Publish again with the same one, so that consumers can spot a duplicate. */
    public String messageId() {
        return messageId;
    }

    /** True if the broker may hold the message all the same; false if it certainly does not. */
    public boolean isOutcomeUnknown() {
        return outcomeUnknown;
    }
}

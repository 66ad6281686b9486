package dev.waybill;

import org.jspecify.annotations.Nullable;

/** The broker would have discarded the message, because its topic has no group. */
public final class NoSubscribersException extends PublishException {

    /** A refusal of that message. */
    public NoSubscribersException(String topic, String messageId, @Nullable Throwable cause) {
        super(
                "No group would keep a message for topic "
                        + topic
                        + ", so it was refused. Declare the group ahead with admin().declare(topic, group), or mark the topic allowingNoSubscribers().",
                messageId,
                false,
                cause);
    }
}

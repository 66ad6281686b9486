package dev.waybill.testservers.servicebus;

/** A kind of request, to count or to make fail. */
public enum Operation {
    /** One transfer of a message or a batch, or a request to schedule. */
    SEND,
    /** Opening a link to send on. */
    ATTACH_SENDER,
    /** Opening a link to receive on, which is also how a session is accepted. */
    ATTACH_RECEIVER,
    /** Completing, abandoning, releasing or dead-lettering a message. */
    SETTLE,
    /** Renewing the lock of a message or a session. */
    RENEW,
    /** Browsing messages. */
    PEEK,
    /** Any HTTP request. */
    MANAGE
}

package dev.waybill.testservers.servicebus;

/** What a key or token allows. */
public enum Right {
    /** Sending and scheduling. */
    SEND,
    /** Receiving, settling and peeking. */
    LISTEN,
    /** Creating, reading, changing and deleting entities. It includes the other two. */
    MANAGE
}

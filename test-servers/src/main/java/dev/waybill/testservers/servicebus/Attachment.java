package dev.waybill.testservers.servicebus;

/** A client's link to an entity, as the entity sees it. */
interface Attachment {
    /** Closes the link with this error. */
    void evict(Refusal why);

    /** Whether the client is waiting for a message or a session, which keeps the entity from being idle. */
    default boolean isWaiting() {
        return false;
    }
}

package dev.waybill.testservers.servicebus;

import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A client's receiving link, as a store sees it. */
interface Consumer extends Attachment {
    /** The connection, whose end drops the locks that were taken through it. */
    Object connection();

    /** False for receive-and-delete. */
    boolean takesLocks();

    boolean hasCredit();

    /** Completes the attach, with the session that it now holds, if any. */
    void admit(@Nullable String sessionId, @Nullable Instant lockedUntil);

    void deliver(UUID lockToken, byte[] message);
}

package dev.waybill.testservers.servicebus;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a receiver does with a locked message, and the user properties that it sets in doing so. */
record Settlement(Kind kind, Map<?, ?> changes) {
    static final String REASON = "DeadLetterReason";
    static final String DESCRIPTION = "DeadLetterErrorDescription";

    enum Kind {
        COMPLETE,
        /** Hands it back, and counts a failed delivery. */
        ABANDON,
        /** Hands it back without counting. */
        RELEASE,
        DEAD_LETTER
    }

    static Settlement of(Kind kind, @Nullable Object changes) {
        return new Settlement(kind, changes instanceof Map<?, ?> map ? map : Map.of());
    }
}

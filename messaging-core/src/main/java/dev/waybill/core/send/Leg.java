package dev.waybill.core.send;

import dev.waybill.EncodedMessage;
import dev.waybill.spi.Destination;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A message with the topic that it is sent to now.
 *
 * @param waits whether it is not in its own topic yet, so that the broker's position for it would mislead
 * @param due the time that the broker itself is to keep it for, or null
 */
record Leg(
        Destination topic,
        EncodedMessage message,
        boolean waits,
        @Nullable Instant due) {
    static Leg direct(Destination topic, EncodedMessage message) {
        return new Leg(topic, message, false, null);
    }
}

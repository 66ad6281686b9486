package dev.waybill;

import dev.waybill.spi.Text;
import java.time.Duration;

/** The reason on the dead letter of a message that was stale; see {@link Expiry}. */
public final class MessageExpiredException extends PermanentFailureException {
    /** A message of that age. */
    public MessageExpiredException(Duration age) {
        super("The message had expired, at the age of " + Text.of(age) + ".");
    }
}

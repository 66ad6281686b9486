package dev.waybill;

import dev.waybill.spi.Text;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Thrown by a handler or a behaviour that cannot take a message yet. The message waits in place, and its key with it. A
 * behaviour that catches it does not change that. It uses no attempt, and the circuit breaker does not count it. The
 * observer hears of it only if it has a cause.
 */
public final class TryLaterException extends MessagingException {
    private final Duration delay;

    /** Asks for the message again after that long. */
    public TryLaterException(Duration delay) {
        this(delay, null);
    }

    /** Asks for the message again after that long, because of a failure that is not the message's own. */
    public TryLaterException(Duration delay, @Nullable Throwable cause) {
        super("The message cannot be handled yet. Try again in " + Text.of(delay) + ".", cause);
        this.delay = Rules.notNegative("The delay", delay);
    }

    /** How long the message waits. */
    public Duration delay() {
        return delay;
    }
}

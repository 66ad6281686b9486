package dev.waybill;

import dev.waybill.spi.Text;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A handler ran past its subscription's timeout, and was interrupted. */
public final class HandlerTimeoutException extends MessagingException {

    /** A timeout, with whatever the interrupted handler threw as its cause. */
    public HandlerTimeoutException(Duration timeout, @Nullable Throwable cause) {
        super("The handler was interrupted after its handlerTimeout of " + Text.of(timeout) + ".", cause);
    }
}

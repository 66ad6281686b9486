package dev.waybill;

import dev.waybill.spi.Text;
import java.time.Duration;

/** No reply came in time. The responder may have done its work all the same. */
public final class RequestTimeoutException extends MessagingException {

    /** A request to that endpoint went unanswered. */
    public RequestTimeoutException(String endpoint, Duration timeout) {
        super("Endpoint %s gave no reply within %s. Check that a responder is running, or raise the timeout."
                .formatted(endpoint, Text.of(timeout)));
    }
}

package dev.waybill;

import java.io.IOException;
import java.util.concurrent.TimeoutException;

/**
 * Checks payloads, on the publishing thread and again on the handler's.
 *
 * @param <T> the payload type
 */
@FunctionalInterface
public interface Validator<T> {

    /**
     * Returns if the payload is valid. An exception marks it invalid for good, unless it is, or is caused by, an
     * {@link IOException}, a {@link TimeoutException} or a {@link MessagingException} that is not permanent. Those mean
     * that the check could not be made, so a consumer retries.
     */
    void validate(T payload) throws Exception;
}

package dev.waybill;

/**
 * Handles messages. It may block, and is called from many threads at once.
 *
 * @param <T> the payload type
 */
@FunctionalInterface
public interface MessageHandler<T> {

    /**
     * Returning settles the message, once the publishes that this call started are confirmed. Throwing has it retried
     * and at last dead-lettered; a {@link PermanentFailureException} skips the retries.
     */
    void handle(Message<T> message) throws Exception;
}

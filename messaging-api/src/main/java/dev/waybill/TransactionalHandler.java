package dev.waybill;

/**
 * Turns a message into others, exactly once. It may block, and is called for one message of a partition at a time.
 *
 * @param <T> the payload type
 */
@FunctionalInterface
public interface TransactionalHandler<T> {
    /**
     * Returning has the message settled and the output stored in one transaction. Throwing discards the output, and
     * fails the attempt. If a commit fails the handler is called again, so its other effects happen at least once.
     */
    void handle(Message<T> message, Transaction output) throws Exception;
}

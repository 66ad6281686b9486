package dev.waybill.events;

/**
 * Handles events, with the contract of a {@link dev.waybill.MessageHandler}.
 *
 * @param <T> the payload type
 */
@FunctionalInterface
public interface EventHandler<T> {

    /** Returning settles the event. Throwing has it retried and at last dead-lettered. */
    void handle(IntegrationEvent<T> event) throws Exception;
}

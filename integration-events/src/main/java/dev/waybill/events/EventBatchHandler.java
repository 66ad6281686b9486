package dev.waybill.events;

/**
 * Handles events in batches, with the contract of a {@link dev.waybill.BatchHandler}.
 *
 * @param <T> the payload type, or a supertype of several
 */
@FunctionalInterface
public interface EventBatchHandler<T> {

    /** Throwing has the events that are not marked done tried again in smaller batches, until one fails alone. */
    void handle(EventBatch<T> batch) throws Exception;
}

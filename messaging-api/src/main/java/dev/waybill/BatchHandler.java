package dev.waybill;

/**
 * Handles messages in batches. It may block, and is called from many threads at once.
 *
 * @param <T> the payload type
 */
@FunctionalInterface
public interface BatchHandler<T> {
    /**
     * Returning settles every message, once the publishes that this call started are confirmed. Those inherit no
     * correlation; use {@link PublishOptions#causedBy}.
     *
     * <p>Throwing has the messages that are not {@linkplain Batch#markDone done} tried again at once, in batches of
     * half the size. Only a message that fails alone uses an attempt, so its neighbours are never dead-lettered with
     * it.
     */
    void handle(Batch<T> batch) throws Exception;
}

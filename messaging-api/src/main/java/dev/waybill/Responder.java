package dev.waybill;

/**
 * Answers requests. It may block, and is called from many threads at once.
 *
 * @param <Q> the request type
 * @param <R> the reply type
 */
@FunctionalInterface
public interface Responder<Q, R> {

    /**
     * Returns the reply, which is never null. An exception reaches the caller as a {@link RemoteHandlerException}, with
     * its message and without its stack.
     */
    R respond(Message<Q> request) throws Exception;
}

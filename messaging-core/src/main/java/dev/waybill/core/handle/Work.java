package dev.waybill.core.handle;

/**
 * What the engine calls for the messages that have got through the behaviours: the application's handler, of any kind.
 *
 * @param <T> the payload type
 */
@FunctionalInterface
public interface Work<T> {
    /** Handles them, on the worker's thread. */
    void run(Invocation<T> invocation) throws Throwable;
}

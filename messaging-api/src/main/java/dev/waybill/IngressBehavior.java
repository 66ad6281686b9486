package dev.waybill;

/** Wraps handlers and responders. It runs on the handler's thread, once for each attempt. */
@FunctionalInterface
public interface IngressBehavior {

    /**
     * Handles a message, usually by going on down the chain. Returning without doing so settles the message; throwing
     * fails the attempt.
     */
    void handle(Message<?> message, Chain chain) throws Exception;

    /** The remaining behaviours and the handler. Call it on the same thread. */
    interface Chain {

        /** Runs the rest, and throws what it throws. */
        void proceed() throws Exception;

        /** Runs the rest on a changed message, such as a decrypted one. A dead letter still holds the original. */
        void proceed(EncodedMessage replacement) throws Exception;
    }
}

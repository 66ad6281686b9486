package dev.waybill;

/**
 * Wraps handlers and responders. It runs on the handler's thread, once for each attempt. The handler, or the reader of
 * a pull, gets the same {@link Message} object as the innermost behaviour, unless that replaces it.
 *
 * <p>Around a {@link BatchHandler} it is entered once for each message, nested, and the handler runs innermost with the
 * messages that got through. What the handler throws then passes through them all. So does what a behaviour throws
 * after the handler has returned, as a commit would, and that fails the whole batch.
 */
@FunctionalInterface
public interface IngressBehavior {

    /**
     * Handles a message, usually by going on down the chain. Returning without doing so settles the message; throwing
     * fails the attempt.
     */
    void handle(Message<?> message, Chain chain) throws Exception;

    /** The remaining behaviours and the handler. Call it on the same thread. */
    interface Chain {

        /** The subscription or responder that is handling the message. */
        Subscription subscription();

        /**
         * Has {@code listener} told, once, whether this attempt succeeded in the end. That can differ from how
         * {@link #proceed()} ends: an outer behaviour, a timeout or a transaction's commit may yet fail it, and a batch
         * handler may have marked it done. It is called on the handler's thread before the message is settled, or after
         * a commit on another. What it throws is logged.
         */
        void onOutcome(OutcomeListener listener);

        /**
         * Says that this behaviour undoes all of the handler's work when it fails, as a database transaction does. What
         * a batch handler has {@linkplain Batch#markDone marked done} then counts for nothing.
         */
        void allOrNothing();

        /** Runs the rest, and throws what it throws. */
        void proceed() throws Exception;

        /** Runs the rest on a changed message, such as a decrypted one. A dead letter still holds the original. */
        void proceed(EncodedMessage replacement) throws Exception;
    }

    /** Hears how an attempt ended. It may block. */
    @FunctionalInterface
    interface OutcomeListener {
        /** Called once. */
        void ended(boolean succeeded) throws Exception;
    }
}

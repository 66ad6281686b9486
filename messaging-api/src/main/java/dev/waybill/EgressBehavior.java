package dev.waybill;

import java.util.concurrent.CompletableFuture;

/**
 * Wraps every publish, request and reply, between validation and encoding. It runs on the sending thread, unless an
 * asynchronous validator made the message wait.
 */
@FunctionalInterface
public interface EgressBehavior {

    /** Sends a message, usually by going on down the chain, and returns the outcome. Throwing refuses the message. */
    CompletableFuture<Receipt> send(Outgoing message, Chain chain);

    /** The remaining behaviours, the codec and the broker. */
    @FunctionalInterface
    interface Chain {

        /**
         * Runs the rest. The future completes when the broker confirms; under {@link MessageBroker#encode}, as soon as
         * the message is encoded.
         */
        CompletableFuture<Receipt> proceed(Outgoing message);
    }
}

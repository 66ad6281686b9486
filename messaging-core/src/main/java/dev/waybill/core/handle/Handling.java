package dev.waybill.core.handle;

import static java.util.Objects.requireNonNull;

import dev.waybill.BatchHandler;
import dev.waybill.Batching;
import dev.waybill.MessageHandler;
import dev.waybill.SubscribeOptions;
import dev.waybill.core.dispatch.Grouping;

/**
 * One of the ways to handle a topic's messages.
 *
 * @param kind which
 * @param grouping how messages reach the work
 * @param work calls the application
 * @param <T> the payload type
 */
public record Handling<T>(Kind kind, Grouping grouping, Work<T> work) {
    /** The kinds of handler. */
    public enum Kind {
        /** One message for each call. */
        SINGLE,
        /** Many messages for each call. */
        BATCH,
        /** One message for each call, acknowledged in a transaction with its output. */
        TRANSACTIONAL,
        /** One message for each call, which waits for a reader for as long as that likes. */
        PULL
    }

    /** A handler of one message at a time. */
    public static <T> Handling<T> single(SubscribeOptions options, MessageHandler<T> handler) {
        requireNonNull(handler, "handler");
        return new Handling<>(
                Kind.SINGLE,
                Grouping.singly(options.concurrency(), Grouping.Order.BY_KEY),
                call -> handler.handle(call.message()));
    }

    /** A handler of batches. */
    public static <T> Handling<T> batch(SubscribeOptions options, Batching batching, BatchHandler<T> handler) {
        requireNonNull(handler, "handler");
        return new Handling<>(
                Kind.BATCH,
                new Grouping(options.concurrency(), requireNonNull(batching, "batching"), Grouping.Order.BY_KEY),
                call -> handler.handle(call.batch()));
    }

    boolean isBatch() {
        return kind == Kind.BATCH;
    }
}

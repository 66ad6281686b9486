package dev.waybill.spring.handlers;

import dev.waybill.Batch;
import dev.waybill.Batching;
import dev.waybill.IngressBehavior;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topics;
import dev.waybill.spring.SubscribeTo;
import java.util.List;

/** A {@link SubscribeTo} method, with whom it subscribes as. */
record Subscriber(
        HandlerMethod method,
        Argument argument,
        PayloadCheck check,
        MessageBroker broker,
        SubscribeOptions options,
        Batching batching) {
    private static final IngressBehavior ALL_OR_NOTHING = (message, chain) -> {
        chain.allOrNothing();
        chain.proceed();
    };

    void handle(Message<?> message) throws Exception {
        method.call(argument.from(message, check));
    }

    void handleBatch(Batch<?> batch) throws Exception {
        method.call(argument.from(batch, check));
    }

    /** What a transactional method marks done is rolled back when it throws, so it must not be settled. */
    SubscribeOptions guarded(SubscribeOptions shared) {
        if (!argument.isBatch()
                || !method.isTransactional()
                || shared.behaviors().contains(ALL_OR_NOTHING)) {
            return shared;
        }
        return shared.behavior(ALL_OR_NOTHING);
    }

    <T> List<Subscription> subscribe(Topics<T> topics) {
        return List.of(
                argument.isBatch()
                        ? broker.subscribeBatch(topics, guarded(options), batching, this::handleBatch)
                        : broker.subscribe(topics, options, this::handle));
    }
}

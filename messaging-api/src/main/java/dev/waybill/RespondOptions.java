package dev.waybill;

import java.util.List;

/** How one responder runs. */
public sealed interface RespondOptions permits RespondOptionsValue {

    /** 64 requests at a time, and only the broker's behaviours. */
    static RespondOptions defaults() {
        return new RespondOptionsValue(SubscribeOptionsValue.DEFAULT_CONCURRENCY, List.of());
    }

    /** Sets how many requests are answered at a time. */
    default RespondOptions concurrency(int handlers) {
        return new RespondOptionsValue(SubscribeOptionsValue.checkConcurrency(handlers), behaviors());
    }

    /** How many requests are answered at a time. */
    int concurrency();

    /** Adds a behaviour, inside the broker's and inside those added earlier. */
    default RespondOptions behavior(IngressBehavior behavior) {
        return new RespondOptionsValue(concurrency(), Rules.append(behaviors(), behavior));
    }

    /** This responder's own behaviours, outermost first. */
    List<IngressBehavior> behaviors();
}

package dev.waybill;

record EndpointValue<Q, R>(Topic<Q> requests, Topic<R> replies) implements Endpoint<Q, R> {

    @Override
    public String toString() {
        return "endpoint " + name() + " from " + requests.type() + " to " + replies.type();
    }
}

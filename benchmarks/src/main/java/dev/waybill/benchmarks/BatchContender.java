package dev.waybill.benchmarks;

/** The broker API with one {@code publishAll} for a whole round, in place of a callback for each order. */
final class BatchContender extends ApiContender {

    BatchContender(String url) {
        super(url);
    }

    @Override
    public void publish(Load load) {
        broker.publishAll(topic(load), load.orders());
    }
}

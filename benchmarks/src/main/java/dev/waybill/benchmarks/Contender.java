package dev.waybill.benchmarks;

/** One way to move orders through a broker, with every send confirmed and every message acknowledged. */
public interface Contender extends AutoCloseable {

    /** Creates the topic and its group. Not timed. */
    void prepare(Load load) throws Exception;

    /** Publishes every order as fast as it can, and returns when the broker has confirmed them all. */
    void publish(Load load) throws Exception;

    /** Publishes one order, and returns when the broker has confirmed it. */
    void publishOne(Load load, Order order) throws Exception;

    /** Hands the topic's orders to the tally, each key's in order, until it is complete. */
    void consume(Load load, Tally tally) throws Exception;

    @Override
    void close();
}

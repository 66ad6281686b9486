package dev.waybill.spi;

/**
 * A transport's ability to keep small counters on the broker, for about a day. With them the engine finds the message
 * that keeps killing its process, among the neighbours that are redelivered with it. It uses them only on messages with
 * a high {@link Delivery#deliveries()}. Every call blocks.
 */
public interface Strikes {

    /** The counter of that name, which is 16 hex digits; 0 if there is none. */
    int strikes(String name);

    /** Adds one, and returns once the broker has it. */
    void addStrike(String name);

    /** Removes the counter. */
    void clearStrikes(String name);
}

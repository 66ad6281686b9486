package dev.waybill;

import java.util.Optional;

/**
 * One partition's {@link CircuitBreaker} at one moment.
 *
 * @param topic the topic's name
 * @param group the group; empty for a broadcast
 * @param partition the partition, 0 where there are none, or {@link #REDELIVERIES}
 * @param state how it is
 */
public record Circuit(String topic, Optional<String> group, int partition, State state) {
    /** Stands for the group's replayed and durably retried messages, which have a circuit of their own. */
    public static final int REDELIVERIES = -1;

    /** The states of a circuit. */
    public enum State {
        /** Messages are handled. */
        CLOSED,
        /** Messages wait. */
        OPEN,
        /** A few messages are being tried. */
        HALF_OPEN
    }
}

package dev.waybill.spi;

import dev.waybill.Position;
import org.jspecify.annotations.Nullable;

/** A received message. */
public interface Delivery extends Frame {

    /** The unit of ownership that it came from: its partition, or 0 where there are none. */
    int shard();

    /** Where the broker holds it, if it says. */
    @Nullable
    Position position();

    /**
     * When it was stored, in milliseconds since the epoch. If there is a position, the same on every redelivery; a
     * broker that keeps no time gives the present one.
     */
    long timestamp();

    /** How many times the broker has delivered it to the group, this time included; 0 if it does not count. */
    default int deliveries() {
        return 0;
    }
}

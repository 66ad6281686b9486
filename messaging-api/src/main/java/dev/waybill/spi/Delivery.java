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

    /** When it was stored, in milliseconds since the epoch. The same on every redelivery. */
    long timestamp();
}

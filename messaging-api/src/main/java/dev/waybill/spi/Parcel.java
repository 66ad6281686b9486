package dev.waybill.spi;

import dev.waybill.Capability;
import dev.waybill.Compression;
import dev.waybill.Position;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A message to send. The transport reports its outcome exactly once, from any thread. Neither report blocks or runs the
 * application's code.
 */
public interface Parcel extends Frame {

    /**
     * The partition, under the {@link Layout}: by Kafka's murmur2 rule if there is a key, and otherwise in rotation.
     * Ask once.
     */
    int partition();

    /** Whether it counts as stored when the broker discards it for want of a group. */
    boolean allowsNoSubscribers();

    /** With {@link Capability#NATIVE_DELAY}: the time before which no receiver may have it, or null. */
    default @Nullable Instant due() {
        return null;
    }

    /**
     * With {@link Capability#COMPRESSION}: how to compress it, or null for the transport's default. A key's order holds
     * across different ones.
     */
    default @Nullable Compression compression() {
        return null;
    }

    /** The broker holds it, at this position if it says. */
    void stored(@Nullable Position position);

    /** The broker did not confirm it. */
    void failed(TransportException why);
}

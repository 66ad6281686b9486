package dev.waybill.spi;

import dev.waybill.Capability;
import dev.waybill.Position;
import dev.waybill.StartAt;
import java.util.List;

/**
 * A transport's ability to move a group, which has {@link Capability#SEEK} and is given out by
 * {@link Transport#unwrap}. The engine has seen that the group exists and is not known to be running. Afterwards the
 * group has acknowledged everything before the new place, and nothing from there on. Both calls block.
 */
public interface Seeker {
    /** Moves every partition. A time past the end means the end. */
    void seek(Destination topic, String group, StartAt to);

    /**
     * With {@link Capability#SEEK_TO_POSITION}: moves the given partitions, which exist and are named once. A position
     * outside what the broker holds means the nearer end.
     */
    default void seek(Destination topic, String group, List<Position> to) {
        throw new TransportException(
                TransportException.Fault.REFUSED, "This broker cannot move a group to a position.");
    }
}

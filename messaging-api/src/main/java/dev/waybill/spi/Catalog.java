package dev.waybill.spi;

import dev.waybill.Capability;
import dev.waybill.GroupDescription;
import dev.waybill.Lag;
import dev.waybill.Position;
import dev.waybill.TopicDescription;
import java.util.List;
import java.util.Set;

/**
 * A transport's knowledge of what is on the broker, given out by {@link Transport#unwrap}. Thread-safe. Every call
 * blocks, and throws {@code MISSING} for a topic or group that is absent, unless it says otherwise. A destination has
 * the keying and the partitions that the broker has recorded.
 */
public interface Catalog {
    /**
     * Every topic's name, as {@link Transport#declare} takes it. Derived topics may be among them; partitions, and what
     * the broker or the adapter keeps for itself, are not. While a pattern is subscribed to it is asked every two
     * seconds.
     */
    Set<String> topics();

    /**
     * The names of those topics that exist. Each instance with a subscription asks this every second, of a few topics
     * for each that mostly do not exist, to learn that delayed messages are waiting. So it must be cheap, and fill no
     * server's log. Where it is not cheap, it may answer from a recent look. What the instance has no right to see does
     * not exist.
     */
    Set<String> existing(Set<Destination> topics);

    /** The topic's partitions, in order. */
    List<TopicDescription.Partition> partitions(Destination topic);

    /**
     * The topic's durable groups, with native names, running or not. That includes one which has only been declared,
     * and one which has just closed is stopped.
     */
    List<GroupDescription> groups(Destination topic);

    /** What the group has not acknowledged; without {@link Capability#LAG}, no partition at all. */
    Lag lag(Destination topic, String group);

    /** Removes a stopped group from this topic alone, with whatever is kept for it. */
    void deleteGroup(Destination topic, String group);

    /** Removes the topic with its messages and its groups, and returns once it can be declared afresh. */
    void deleteTopic(Destination topic);

    /** With {@link Capability#DELETE_RECORDS}: removes a partition's messages before a position. */
    default void deleteRecords(Destination topic, Position before) {
        throw new TransportException(TransportException.Fault.REFUSED, "This broker cannot delete records.");
    }
}

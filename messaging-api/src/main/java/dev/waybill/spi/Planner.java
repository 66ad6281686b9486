package dev.waybill.spi;

import dev.waybill.Plan;
import org.jspecify.annotations.Nullable;

/**
 * Says what a broker must have and allow, without connecting to it, for an instance with provisioning off. Each plan is
 * whole in itself, and the engine removes the repeats. An inbox's name may end in {@code *}, for any caller's.
 */
public interface Planner extends Traits {
    /** What declaring a topic without creating it, and sending to it, take. */
    Plan sending(Destination topic);

    /**
     * What declaring a topic and a group without creating them, and receiving, take. A null group is a private copy.
     */
    Plan receiving(Destination topic, @Nullable String group);
}

package dev.waybill.spi;

import dev.waybill.Capability;
import java.util.Set;

/** What is known of a broker without asking it. */
public interface Traits {
    /** The broker's name in errors, such as {@code Kafka}. */
    String brokerName();

    /** The longest name of a topic or group. The engine shortens longer ones with a hash. */
    int maxNameLength();

    /**
     * Whether a reply inbox is cheap, and goes when its receiver does. Each instance then has one of its own, which
     * responders declare without creating. Otherwise the instances of one name share a lasting one.
     */
    default boolean hasPrivateInboxes() {
        return false;
    }

    /** What it can do beyond the portable features. The engine refuses the rest before it reaches the transport. */
    default Set<Capability> capabilities() {
        return Set.of();
    }
}

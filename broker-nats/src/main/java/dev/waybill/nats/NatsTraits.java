package dev.waybill.nats;

import dev.waybill.Capability;
import dev.waybill.spi.Traits;
import java.util.Set;

/** What the transport and the planner both say of NATS. */
interface NatsTraits extends Traits {
    @Override
    default String brokerName() {
        return "NATS";
    }

    /** Streams and consumers are folders on the server, and a suffix must still fit in 255. */
    @Override
    default int maxNameLength() {
        return 220;
    }

    @Override
    default boolean hasPrivateInboxes() {
        return true;
    }

    @Override
    default Set<Capability> capabilities() {
        return Set.of(Capability.LAG, Capability.SEEK, Capability.SEEK_TO_POSITION);
    }
}

package dev.waybill.redis;

import dev.waybill.Capability;
import dev.waybill.spi.Traits;
import java.util.Set;

/** What the transport and the planner both say of Redis. */
interface RedisTraits extends Traits {
    @Override
    default String brokerName() {
        return "Redis";
    }

    @Override
    default int maxNameLength() {
        return 255;
    }

    @Override
    default boolean hasPrivateInboxes() {
        return true;
    }

    @Override
    default Set<Capability> capabilities() {
        return Set.of(Capability.LAG, Capability.SEEK, Capability.SEEK_TO_POSITION, Capability.DELETE_RECORDS);
    }
}

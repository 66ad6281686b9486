package dev.waybill.memory.transport;

import dev.waybill.Capability;
import dev.waybill.spi.Traits;
import java.util.Set;

/**
 * What every memory broker is. It takes a compression and ignores it, so that code which asks for one can be tested.
 */
class MemoryTraits implements Traits {
    private static final int MAX_NAME_LENGTH = 255;
    private static final Set<Capability> CAPABILITIES = Set.of(
            Capability.LAG,
            Capability.SEEK,
            Capability.SEEK_TO_POSITION,
            Capability.TRANSACTIONS,
            Capability.COMPRESSION);

    @Override
    public final String brokerName() {
        return "memory";
    }

    @Override
    public final int maxNameLength() {
        return MAX_NAME_LENGTH;
    }

    @Override
    public final Set<Capability> capabilities() {
        return CAPABILITIES;
    }
}

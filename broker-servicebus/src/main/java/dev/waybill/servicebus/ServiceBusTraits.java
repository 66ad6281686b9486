package dev.waybill.servicebus;

import dev.waybill.Capability;
import dev.waybill.spi.Traits;
import java.util.Set;

/** What holds for every namespace. */
interface ServiceBusTraits extends Traits {
    @Override
    default String brokerName() {
        return "Service Bus";
    }

    @Override
    default int maxNameLength() {
        return EntityNames.LONGEST_TOPIC;
    }

    @Override
    default boolean hasPrivateInboxes() {
        return true;
    }

    @Override
    default Set<Capability> capabilities() {
        return Set.of(Capability.NATIVE_DELAY, Capability.LAG);
    }
}

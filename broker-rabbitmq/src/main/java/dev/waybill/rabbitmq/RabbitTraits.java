package dev.waybill.rabbitmq;

import dev.waybill.Capability;
import dev.waybill.spi.Traits;
import java.util.Set;

/** What the transport and the planner both say of RabbitMQ. */
interface RabbitTraits extends Traits {
    @Override
    default String brokerName() {
        return RabbitTransport.BROKER;
    }

    @Override
    default int maxNameLength() {
        return Names.LONGEST;
    }

    @Override
    default boolean hasPrivateInboxes() {
        return true;
    }

    @Override
    default Set<Capability> capabilities() {
        return Set.of(Capability.LAG);
    }
}

package dev.waybill.kafka;

import dev.waybill.Capability;
import dev.waybill.spi.Traits;
import java.util.Set;

/** What is known of Kafka without asking it. */
interface KafkaTraits extends Traits {
    @Override
    default String brokerName() {
        return "Kafka";
    }

    @Override
    default int maxNameLength() {
        return 249;
    }

    @Override
    default Set<Capability> capabilities() {
        return Set.of(
                Capability.LAG,
                Capability.SEEK,
                Capability.SEEK_TO_POSITION,
                Capability.DELETE_RECORDS,
                Capability.TRANSACTIONS,
                Capability.COMPRESSION);
    }
}

package dev.waybill.pubsub;

import dev.waybill.spi.Traits;

/** What holds for every project. */
interface PubSubTraits extends Traits {
    @Override
    default String brokerName() {
        return "Pub/Sub";
    }

    @Override
    default int maxNameLength() {
        return Names.LONGEST;
    }
}

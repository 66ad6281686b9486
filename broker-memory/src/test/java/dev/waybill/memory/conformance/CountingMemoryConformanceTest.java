package dev.waybill.memory.conformance;

import dev.waybill.BrokerBuilder;
import dev.waybill.conformance.BrokerConformance;

/** The kit on a broker that counts deliveries, which brings the engine's guard against crashes into play. */
class CountingMemoryConformanceTest extends BrokerConformance {
    private final DeliveryCounts counts = new DeliveryCounts(true);

    @Override
    protected String url() {
        return "memory://counting";
    }

    @Override
    protected BrokerBuilder builder() {
        return super.builder().decorateTransport(counts::around);
    }
}

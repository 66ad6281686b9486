package dev.waybill.memory.conformance;

import dev.waybill.BrokerBuilder;
import dev.waybill.Capability;
import dev.waybill.conformance.BrokerConformance;
import dev.waybill.conformance.ForwardingTransport;
import java.util.Set;

/**
 * The kit on a broker like a queue. It counts deliveries, which brings the engine's guard against crashes into play,
 * and it cannot seek, run transactions or compress, which brings the refusals.
 */
class CountingMemoryConformanceTest extends BrokerConformance {
    private final DeliveryCounts counts = new DeliveryCounts(true);

    @Override
    protected String url() {
        return "memory://counting";
    }

    @Override
    protected BrokerBuilder builder() {
        return super.builder().decorateTransport(real -> new ForwardingTransport(counts.around(real)) {
            @Override
            public Set<Capability> capabilities() {
                return Set.of(Capability.LAG);
            }
        });
    }
}

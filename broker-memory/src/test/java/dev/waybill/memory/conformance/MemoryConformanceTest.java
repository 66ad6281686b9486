package dev.waybill.memory.conformance;

import dev.waybill.conformance.BrokerConformance;

class MemoryConformanceTest extends BrokerConformance {
    @Override
    protected String url() {
        return "memory://conformance";
    }
}

package dev.waybill.core.boot;

import dev.waybill.BrokerBuilder;
import dev.waybill.core.runtime.SystemScheduler;
import dev.waybill.spi.EngineProvider;

/** How the API finds this engine. */
public final class CoreProvider implements EngineProvider {

    /** Called by the service loader. */
    public CoreProvider() {}

    @Override
    public BrokerBuilder newBuilder() {
        return new EngineBuilder(SystemScheduler::new);
    }
}

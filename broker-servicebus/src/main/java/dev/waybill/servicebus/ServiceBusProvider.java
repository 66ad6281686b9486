package dev.waybill.servicebus;

import dev.waybill.spi.Planner;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportProvider;
import dev.waybill.spi.TransportSettings;
import java.util.Set;

/** Opens {@code servicebus://} URLs and the portal's connection strings. Applications do not call it. */
public final class ServiceBusProvider implements TransportProvider {
    /** For {@link java.util.ServiceLoader}. */
    public ServiceBusProvider() {}

    @Override
    public Set<String> schemes() {
        return Set.of("servicebus");
    }

    @Override
    public Set<String> options() {
        return ClientSettings.OPTIONS;
    }

    @Override
    public Transport open(TransportSettings settings) {
        return ServiceBusTransport.open(ClientSettings.of(settings));
    }

    @Override
    public Planner planner(TransportSettings settings) {
        return new ServiceBusPlanner(settings);
    }
}

package dev.waybill.pubsub;

import dev.waybill.spi.Planner;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportProvider;
import dev.waybill.spi.TransportSettings;
import java.util.Set;

/** Opens {@code pubsub://} URLs. Applications do not call it. */
public final class PubSubProvider implements TransportProvider {
    /** For {@link java.util.ServiceLoader}. */
    public PubSubProvider() {}

    @Override
    public Set<String> schemes() {
        return Set.of("pubsub");
    }

    @Override
    public Set<String> options() {
        return Set.of(Target.EMULATOR, Target.ENDPOINT, Leases.OPTION);
    }

    @Override
    public Transport open(TransportSettings settings) {
        return PubSubTransport.open(Target.of(settings, System.getenv()), settings);
    }

    @Override
    public Planner planner(TransportSettings settings) {
        return new PubSubPlanner(Target.of(settings, System.getenv()), settings);
    }
}

package dev.waybill.nats;

import dev.waybill.spi.Planner;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportProvider;
import dev.waybill.spi.TransportSettings;
import java.util.Set;

/** Opens {@code nats://} and {@code nats+tls://} URLs. Applications do not call it. */
public final class NatsProvider implements TransportProvider {
    /** For {@link java.util.ServiceLoader}. */
    public NatsProvider() {}

    @Override
    public Set<String> schemes() {
        return Set.of("nats", Security.TLS_SCHEME);
    }

    @Override
    public Set<String> options() {
        return Set.of(
                Security.CA_FILE,
                Security.TOKEN,
                Security.CREDENTIALS_FILE,
                Streams.REPLICATION_FACTOR,
                Groups.ACK_WAIT);
    }

    @Override
    public Transport open(TransportSettings settings) {
        return NatsTransport.open(settings);
    }

    @Override
    public Planner planner(TransportSettings settings) {
        return new NatsPlanner(settings);
    }
}

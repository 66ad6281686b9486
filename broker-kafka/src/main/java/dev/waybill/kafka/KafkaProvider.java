package dev.waybill.kafka;

import dev.waybill.spi.Planner;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportProvider;
import dev.waybill.spi.TransportSettings;
import java.util.Set;

/** Opens {@code kafka://} and {@code kafka+ssl://} URLs. Applications do not call it. */
public final class KafkaProvider implements TransportProvider {
    /** For {@link java.util.ServiceLoader}. */
    public KafkaProvider() {}

    @Override
    public Set<String> schemes() {
        return Set.of("kafka", Security.TLS_SCHEME);
    }

    @Override
    public Set<String> options() {
        return Set.of(
                Security.SASL,
                Security.CA_FILE,
                ClientSettings.ASSIGNOR,
                ClientSettings.GROUP_PROTOCOL,
                ClientSettings.REPLICATION_FACTOR,
                ClientSettings.COMPRESSION,
                ClientSettings.PARTITIONER,
                ClientSettings.TRANSACTIONAL_ID);
    }

    @Override
    public Transport open(TransportSettings settings) {
        return KafkaTransport.open(settings);
    }

    @Override
    public Planner planner(TransportSettings settings) {
        return new KafkaPlanner(new ClientSettings(settings));
    }
}

package dev.waybill.redis;

import dev.waybill.spi.Planner;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportProvider;
import dev.waybill.spi.TransportSettings;
import java.util.Set;

/**
 * Opens {@code redis://} and {@code rediss://} URLs, and their Sentinel and Cluster forms. Applications do not call it.
 */
public final class RedisProvider implements TransportProvider {
    /** For {@link java.util.ServiceLoader}. */
    public RedisProvider() {}

    @Override
    public Set<String> schemes() {
        return Set.of("redis", "rediss", "redis+sentinel", "rediss+sentinel", "redis+cluster", "rediss+cluster");
    }

    @Override
    public Set<String> options() {
        return Set.of(
                ClientSettings.CA_FILE,
                ClientSettings.SENTINEL_USER,
                ClientSettings.SENTINEL_PASSWORD,
                Topics.MAX_MESSAGE_BYTES,
                Topics.TRIM);
    }

    @Override
    public Transport open(TransportSettings settings) {
        return RedisTransport.open(settings);
    }

    @Override
    public Planner planner(TransportSettings settings) {
        return new RedisPlanner(Deployment.of(settings));
    }
}

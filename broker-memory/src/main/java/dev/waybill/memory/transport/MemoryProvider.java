package dev.waybill.memory.transport;

import dev.waybill.ConfigurationException;
import dev.waybill.spi.Planner;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportProvider;
import dev.waybill.spi.TransportSettings;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

/** Serves {@code memory://}, which is private, and {@code memory://name}, which lasts as long as the JVM. */
public final class MemoryProvider implements TransportProvider {
    private static final ConcurrentMap<String, MemoryServer> SHARED = new ConcurrentHashMap<>();

    /** Called by the service loader. */
    public MemoryProvider() {}

    @Override
    public Set<String> schemes() {
        return Set.of("memory");
    }

    @Override
    public Set<String> options() {
        return Set.of("capacity", "maxMessageBytes");
    }

    @Override
    public Transport open(TransportSettings settings) {
        if (settings.hosts().size() > 1 || !settings.path().isEmpty()) {
            throw new ConfigurationException("A memory URL has one name at most: write memory:// or memory://name.");
        }
        MemoryServer fresh = new MemoryServer(
                settings.size("capacity").orElse(MemoryServer.defaultCapacity()),
                (int) Math.min(
                        settings.size("maxMessageBytes").orElse(MemoryServer.DEFAULT_MAX_MESSAGE_BYTES), 1 << 30),
                Surroundings.REAL);
        return new MemoryTransport(
                settings.hosts().isEmpty()
                        ? fresh
                        : SHARED.computeIfAbsent(settings.hosts().get(0).toLowerCase(Locale.ROOT), name -> fresh));
    }

    @Override
    public Planner planner(TransportSettings settings) {
        return new MemoryPlanner();
    }

    /** A private broker in a test's surroundings. */
    public static Transport open(Surroundings surroundings) {
        return new MemoryTransport(
                new MemoryServer(MemoryServer.defaultCapacity(), MemoryServer.DEFAULT_MAX_MESSAGE_BYTES, surroundings));
    }
}

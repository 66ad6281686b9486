package dev.waybill.memory.conformance;

import dev.waybill.Header;
import dev.waybill.Position;
import dev.waybill.conformance.ForwardingReceiver;
import dev.waybill.conformance.ForwardingTransport;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.Receiver;
import dev.waybill.spi.ReceiverSpec;
import dev.waybill.spi.Strikes;
import dev.waybill.spi.Transport;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Adds delivery counts and strikes to the memory broker, for all the connections of one case. */
final class DeliveryCounts implements Strikes {
    private final boolean keepsStrikes;
    private final Map<List<?>, Integer> deliveries = new ConcurrentHashMap<>();
    private final Map<String, Integer> strikes = new ConcurrentHashMap<>();

    DeliveryCounts(boolean keepsStrikes) {
        this.keepsStrikes = keepsStrikes;
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Counted(
            byte[] key, byte[] body, List<Header> headers, int shard, Position position, long timestamp, int deliveries)
            implements Delivery {}

    Transport around(Transport real) {
        return new ForwardingTransport(real) {
            @Override
            public <C> Optional<C> unwrap(Class<C> type) {
                return type == Strikes.class ? Optional.of(type.cast(DeliveryCounts.this)) : super.unwrap(type);
            }

            @Override
            public Receiver receiver(ReceiverSpec spec, Ownership ownership) {
                return new ForwardingReceiver(super.receiver(spec, ownership)) {
                    @Override
                    public List<Delivery> poll(Set<Integer> paused, Duration maxWait) {
                        return super.poll(paused, maxWait).stream()
                                .map(delivery -> counted(spec, delivery))
                                .toList();
                    }
                };
            }
        };
    }

    private Delivery counted(ReceiverSpec spec, Delivery it) {
        int count = spec.group() == null
                ? 1
                : deliveries.merge(List.of(spec.topic().name(), spec.group(), it.position()), 1, Integer::sum);
        return new Counted(it.key(), it.body(), it.headers(), it.shard(), it.position(), it.timestamp(), count);
    }

    @Override
    public int strikes(String name) {
        return keepsStrikes ? strikes.getOrDefault(name, 0) : 0;
    }

    @Override
    public void addStrike(String name) {
        strikes.merge(name, 1, Integer::sum);
    }

    @Override
    public void clearStrikes(String name) {
        strikes.remove(name);
    }
}

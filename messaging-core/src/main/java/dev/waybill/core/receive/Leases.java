package dev.waybill.core.receive;

import dev.waybill.spi.Delivery;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The messages that are on lease, with when that last started, longest ago first. Guarded by the ledger. */
final class Leases {
    private final Map<Held, Long> starts = new LinkedHashMap<>();

    void start(Held held, long nanoTime) {
        starts.put(held, nanoTime);
    }

    void end(Held held) {
        starts.remove(held);
    }

    void endAll(Set<Shard> shards) {
        starts.keySet().removeIf(held -> shards.contains(held.shard()));
    }

    /** The messages whose leases started before {@code startedBefore}, which start again now. */
    List<Delivery> renew(long startedBefore, long nanoTime) {
        List<Held> due = starts.entrySet().stream()
                .takeWhile(lease -> lease.getValue() - startedBefore < 0)
                .map(Map.Entry::getKey)
                .toList();
        due.forEach(this::end);
        due.forEach(held -> start(held, nanoTime));
        return due.stream().map(Held::delivery).toList();
    }
}

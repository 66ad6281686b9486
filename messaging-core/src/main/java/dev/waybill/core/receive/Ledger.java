package dev.waybill.core.receive;

import dev.waybill.Window;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Counts what a pump holds of each shard, and collects what is finished. A shard is paused when it has its messages or
 * its share of the bytes, and resumes at half of both.
 */
final class Ledger {
    /** The engine's and the client's objects around a message's own bytes. */
    private static final int OVERHEAD = 256;

    private final Destination topic;
    private final Window window;
    private final Runnable wakePump;
    private final Map<Integer, Shard> shards = new HashMap<>();
    private List<Delivery> finished = new ArrayList<>();
    private Set<Integer> paused = Set.of();
    private boolean pausedIsStale;
    private boolean fetching = true;

    Ledger(Destination topic, Window window, Runnable wakePump) {
        this.topic = topic;
        this.window = window;
        this.wakePump = wakePump;
    }

    synchronized void own(Set<Integer> ids) {
        ids.forEach(id -> shards.computeIfAbsent(id, same -> new Shard(this, topic)));
        pausedIsStale = true;
    }

    synchronized Set<Integer> owned() {
        return Set.copyOf(shards.keySet());
    }

    synchronized Set<Shard> shards(Set<Integer> ids) {
        return ids.stream().map(shards::get).filter(Objects::nonNull).collect(Collectors.toSet());
    }

    /** Forgets the shards, with whatever of theirs has not been acknowledged. */
    synchronized void disown(Set<Integer> ids) {
        shards(ids).forEach(shard -> shard.owned = false);
        shards.keySet().removeAll(ids);
        finished.removeIf(delivery -> ids.contains(delivery.shard()));
        pausedIsStale = true;
    }

    synchronized List<Held> hold(List<Delivery> deliveries) {
        List<Held> held = new ArrayList<>(deliveries.size());
        for (Delivery delivery : deliveries) {
            Shard shard = shards.get(delivery.shard());
            if (shard == null) {
                throw new IllegalStateException(
                        "The receiver returned a message of shard " + delivery.shard() + ", which it does not own.");
            }
            int bytes = delivery.size() + OVERHEAD;
            shard.messages++;
            shard.bytes += bytes;
            held.add(new Held(shard, delivery, bytes));
        }
        for (Shard shard : shards.values()) {
            if (!shard.full && (shard.messages >= window.messages() || shard.bytes >= byteShare())) {
                shard.full = true;
                pausedIsStale = true;
            }
        }
        return held;
    }

    void finish(Held held) {
        if (release(held)) {
            wakePump.run();
        }
    }

    /** Returns whether the shard may resume. */
    private synchronized boolean release(Held held) {
        Shard shard = held.shard();
        if (!shard.owned) {
            return false;
        }
        finished.add(held.delivery());
        shard.messages--;
        shard.bytes -= held.bytes();
        if (!shard.full || shard.messages > window.messages() / 2 || shard.bytes > byteShare() / 2) {
            return false;
        }
        shard.full = false;
        pausedIsStale = true;
        return true;
    }

    private long byteShare() {
        return Math.max(1, window.bytes() / shards.size());
    }

    /** What has finished since the last call, in that order. */
    synchronized List<Delivery> takeFinished() {
        if (finished.isEmpty()) {
            return List.of();
        }
        List<Delivery> taken = finished;
        finished = new ArrayList<>(taken.size());
        return taken;
    }

    /** Whether an acknowledgement is due, or may be soon. */
    synchronized boolean isBusy() {
        return !finished.isEmpty() || shards.values().stream().anyMatch(shard -> shard.messages > 0);
    }

    synchronized void setFetching(boolean fetching) {
        this.fetching = fetching;
        pausedIsStale = true;
    }

    /** The shards to fetch nothing from: the same instance for as long as it is equal. */
    synchronized Set<Integer> paused() {
        if (pausedIsStale) {
            Set<Integer> now = shards.entrySet().stream()
                    .filter(entry -> !fetching || entry.getValue().full)
                    .map(Map.Entry::getKey)
                    .collect(Collectors.toUnmodifiableSet());
            paused = now.equals(paused) ? paused : now;
            pausedIsStale = false;
        }
        return paused;
    }
}

package dev.waybill.core.receive;

import static java.util.Objects.requireNonNull;

import dev.waybill.Window;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Counts what one receiver's messages hold of each shard, and collects what is finished. A shard is paused when it has
 * its messages or its share of the bytes, and resumes as soon as it has less, since the rest may all belong to a key
 * that waits.
 */
final class Ledger {

    private final Destination topic;
    private final Window window;
    private final Runnable wakePump;
    private final BooleanSupplier certain;
    private final Map<Integer, Shard> shards = new HashMap<>();
    private volatile @Nullable Appetite appetite;

    /** Null if the broker has none. */
    private @Nullable Leases leases;

    private List<Held> finished = new ArrayList<>();
    private Set<Integer> paused = Set.of();
    private boolean pausedIsStale;
    private boolean fetching = true;
    private boolean eager;

    /** {@code certain} says whether ownership is beyond doubt, on any thread. */
    Ledger(Destination topic, Window window, Runnable wakePump, BooleanSupplier certain) {
        this.topic = topic;
        this.window = window;
        this.wakePump = wakePump;
        this.certain = certain;
    }

    /** Holds only as much as this appetite, within the window. */
    synchronized void limitTo(Appetite limit) {
        appetite = limit;
    }

    /** Wakes the pump as soon as there is something to acknowledge. */
    synchronized void wakeWhenFinished() {
        eager = true;
    }

    /** Keeps track of each message, for {@link #dueForRenewal}. */
    synchronized void trackLeases() {
        leases = new Leases();
    }

    boolean isCertain() {
        return certain.getAsBoolean();
    }

    synchronized void own(Set<Integer> ids) {
        ids.forEach(id -> shards.computeIfAbsent(id, same -> new Shard(this, topic)));
        pausedIsStale = true;
    }

    synchronized Set<Integer> owned() {
        return Set.copyOf(shards.keySet());
    }

    /** Pauses the shards for good, and returns them. */
    synchronized Set<Shard> leave(Set<Integer> ids) {
        Set<Shard> leaving =
                ids.stream().map(shards::get).filter(Objects::nonNull).collect(Collectors.toSet());
        leaving.forEach(shard -> shard.leaving = true);
        pausedIsStale = true;
        return leaving;
    }

    /** Forgets the shards, with whatever of theirs has not been acknowledged, and returns them. */
    synchronized Set<Shard> disown(Set<Integer> ids) {
        Set<Shard> gone = leave(ids);
        gone.forEach(shard -> shard.owned = false);
        gone.forEach(Shard::end);
        shards.keySet().removeAll(ids);
        finished.removeIf(held -> !held.shard().owned);
        if (leases != null) {
            leases.endAll(gone);
        }
        return gone;
    }

    /** Counts messages in. Only the pump's thread changes the map of shards, so it may read it unlocked. */
    List<Held> hold(List<Delivery> deliveries, long nanoTime) {
        List<Held> admitted = new ArrayList<>(deliveries.size());
        for (Delivery delivery : deliveries) {
            Shard shard = shards.get(delivery.shard());
            if (shard == null || shard.leaving) {
                throw new IllegalStateException(
                        "The receiver returned a message of shard " + delivery.shard() + ", which it does not own.");
            }
            admitted.add(new Held(shard, delivery));
        }
        count(admitted, nanoTime);
        return admitted;
    }

    private synchronized void count(List<Held> admitted, long nanoTime) {
        if (appetite != null) {
            appetite.fed(System.nanoTime());
        }
        for (Held held : admitted) {
            held.shard().messages++;
            held.shard().bytes += held.bytes;
            if (leases != null) {
                leases.start(held, nanoTime);
            }
        }
    }

    void finish(Held held) {
        if (release(held)) {
            wakePump.run();
        }
    }

    private synchronized boolean release(Held held) {
        Shard shard = held.shard();
        if (!shard.owned) {
            return false;
        }
        finished.add(held);
        shard.messages--;
        shard.bytes -= held.bytes;
        if (leases != null) {
            leases.end(held);
        }
        if (appetite != null) {
            appetite.finished();
            if (shard.messages == 0 && shards.size() == 1) {
                appetite.starved(System.nanoTime());
            }
        }
        return resume(shard) || (eager && finished.size() == 1);
    }

    void setResting(Held held, boolean resting) {
        if (appetite == null) {
            return;
        }
        boolean resumed;
        synchronized (this) {
            held.shard().resting += Boolean.compare(resting, held.resting);
            held.resting = resting;
            resumed = held.shard().owned && resume(held.shard());
        }
        if (resumed) {
            wakePump.run();
        }
    }

    private boolean resume(Shard shard) {
        boolean eased = shard.full && !isFull(shard) && (appetite == null || working(shard) <= appetite.messages() / 2);
        if (eased) {
            shard.full = false;
            pausedIsStale = true;
        }
        return eased;
    }

    private boolean isFull(Shard shard) {
        return room(shard) <= 0 || shard.bytes >= byteShare();
    }

    private static int working(Shard shard) {
        return shard.messages - shard.resting;
    }

    /** How many more messages the shard may hold. */
    private int room(Shard shard) {
        int inWindow = window.messages() - shard.messages;
        return appetite == null ? inWindow : Math.min(inWindow, appetite.messages() - working(shard));
    }

    synchronized long byteShare() {
        return Math.max(1, window.bytes() / Math.max(1, shards.size()));
    }

    /** How many messages to ask for from a shared queue. */
    synchronized int demand(long nanoTime) {
        requireNonNull(appetite).tick(nanoTime);
        return Math.max(1, shards.values().stream().mapToInt(this::room).max().orElse(1));
    }

    /** See {@link Leases#renew}. */
    synchronized List<Delivery> dueForRenewal(long startedBefore, long nanoTime) {
        return requireNonNull(leases).renew(startedBefore, nanoTime);
    }

    /** What has finished since the last call, in that order. */
    synchronized List<Held> takeFinished() {
        if (finished.isEmpty()) {
            return List.of();
        }
        List<Held> taken = finished;
        finished = new ArrayList<>(taken.size());
        return taken;
    }

    /** Whether an acknowledgement is due, or may be soon. */
    synchronized boolean isBusy() {
        return !finished.isEmpty() || shards.values().stream().anyMatch(shard -> shard.messages > 0);
    }

    /** The shards to fetch nothing from: the same instance for as long as it is equal. */
    synchronized Set<Integer> paused(boolean fetch) {
        for (Shard shard : shards.values()) {
            if (!shard.full && isFull(shard)) {
                shard.full = true;
                pausedIsStale = true;
            }
        }
        if (pausedIsStale || fetch != fetching) {
            fetching = fetch;
            Set<Integer> now = shards.entrySet().stream()
                    .filter(entry -> !fetch || entry.getValue().full || entry.getValue().leaving)
                    .map(Map.Entry::getKey)
                    .collect(Collectors.toUnmodifiableSet());
            paused = now.equals(paused) ? paused : now;
            pausedIsStale = false;
        }
        return paused;
    }
}

package dev.waybill.core.dispatch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every lane that has jobs, and the queue of those that are ready. Lanes go by exact key, since hashing keys onto a
 * fixed number would make unrelated ones wait. Guarded by the dispatcher.
 */
final class Lanes {
    private final Map<String, Lane> byKey = new HashMap<>();
    private final Deque<Lane> ready = new ArrayDeque<>();
    private final Lane ring = new Lane(null);

    void add(Job job) {
        byte[] bytes = job.held().delivery().key();
        String key = bytes == null ? null : new String(bytes, ISO_8859_1); // One character for each byte.
        Lane lane = key == null ? null : byKey.get(key);
        if (lane == null) {
            lane = open(key);
            ready.add(lane);
        } else {
            job.held().setResting(true);
        }
        lane.add(job);
    }

    private Lane open(@Nullable String key) {
        Lane lane = new Lane(key);
        lane.before = ring.before;
        lane.after = ring;
        ring.before.after = lane;
        ring.before = lane;
        if (key != null) {
            byKey.put(key, lane);
        }
        return lane;
    }

    /** Puts a lane that has stopped running or resting back in the queue, or removes it if empty. */
    void requeue(Lane lane) {
        if (!lane.isEmpty()) {
            lane.first().held().setResting(false);
            ready.add(lane);
            return;
        }
        lane.before.after = lane.after;
        lane.after.before = lane.before;
        if (lane.key != null) {
            byKey.remove(lane.key);
        }
    }

    @Nullable
    Lane takeReady() {
        return ready.poll();
    }

    boolean hasReady() {
        return !ready.isEmpty();
    }

    boolean isEmpty() {
        return ring.after == ring;
    }

    /** Removes the matching jobs. Those that are running stay, marked, until they return. */
    void evict(Predicate<Job> doomed) {
        ready.clear();
        for (Lane lane : all().toList()) {
            if (lane.rest != null && doomed.test(lane.first())) {
                lane.rest.cancel();
                lane.rest = null;
            }
            lane.evict(doomed);
            if (lane.runner == null && lane.rest == null) {
                requeue(lane);
            }
        }
    }

    Stream<Lane> running() {
        return all().filter(lane -> lane.runner != null);
    }

    private Stream<Lane> all() {
        return Stream.iterate(ring.after, lane -> lane != ring, lane -> lane.after);
    }
}

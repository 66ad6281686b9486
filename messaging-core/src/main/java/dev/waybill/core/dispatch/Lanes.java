package dev.waybill.core.dispatch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.waybill.core.receive.Shard;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every lane that has jobs, and the queue of those that are ready. Lanes go by topic and exact key, since hashing keys
 * onto a fixed number would make unrelated ones wait. Guarded by the dispatcher.
 */
final class Lanes {
    private final Grouping.Order order;
    private final Map<String, Map<Object, Lane>> byTopic = new HashMap<>();
    private final KeyChains chains = new KeyChains();
    private final Deque<Lane> ready = new ArrayDeque<>();
    private final Lane ring = new Lane();
    private int readyJobs;

    Lanes(Grouping.Order order) {
        this.order = order;
    }

    /** A topic's lanes by key. */
    Map<Object, Lane> of(String topic) {
        return byTopic.computeIfAbsent(topic, same -> new HashMap<>());
    }

    void add(Job job) {
        Object key = order == Grouping.Order.BY_KEY ? keyOf(job) : inShardOrder(job);
        Map<Object, Lane> byKey = job.inlet.lanes();
        Lane lane = key == null ? null : byKey.get(key);
        if (lane == null) {
            lane = open(key == null ? new Lane() : new Lane(key, byKey));
            ready.add(lane);
        } else {
            job.held().setResting(true);
        }
        lane.add(job);
        readyJobs += lane.isWaitedOn() ? 0 : 1;
    }

    private static @Nullable String keyOf(Job job) {
        byte[] bytes = job.held().delivery().key();
        return bytes == null ? null : new String(bytes, ISO_8859_1); // One character for each byte.
    }

    private Shard inShardOrder(Job job) {
        String key = keyOf(job);
        if (key != null) {
            chains.add(job, key);
        }
        return job.held().shard();
    }

    private Lane open(Lane lane) {
        lane.before = ring.before;
        lane.after = ring;
        ring.before.after = lane;
        ring.before = lane;

        return lane;
    }

    /** Moves a running job to a lane of its own, and lets the one that it came from go on. */
    void detach(Job job) {
        Lane shared = requireNonNull(job.lane);
        Lane own = open(new Lane());
        own.running = true;
        job.lane = own;
        requeue(shared);
    }

    /** Puts a lane that has stopped running or resting back in the queue, or removes it if empty. */
    void requeue(Lane lane) {
        lane.running = false;
        lane.rest = null;
        if (!lane.isEmpty()) {
            lane.first().held().setResting(false);
            ready.add(lane);
            readyJobs += lane.size();
            return;
        }
        lane.before.after = lane.after;
        lane.after.before = lane.before;
        lane.unlist();
    }

    @Nullable
    Lane peekReady() {
        return ready.peek();
    }

    /** Takes the first lane out of the queue, for the caller to run or rest. */
    void takeReady() {
        readyJobs -= ready.remove().size();
    }

    int readyJobs() {
        return readyJobs;
    }

    /** Removes the matching jobs that wait. */
    void evict(Predicate<Job> doomed) {
        ready.clear();
        readyJobs = 0;
        chains.remove(doomed);

        for (Lane lane : Stream.iterate(ring.after, each -> each != ring, each -> each.after)
                .toList()) {
            if (lane.rest != null && doomed.test(lane.first())) {
                lane.rest.cancel();
                lane.rest = null;
            }
            lane.evict(doomed);
            if (!lane.isWaitedOn()) {
                requeue(lane);
            }
        }
    }
}

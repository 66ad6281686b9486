package dev.waybill.core.send;

import dev.waybill.core.runtime.Futures;
import dev.waybill.spi.Destination;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Shuts a key from the moment that a send on it fails until its publisher can know. Without this, the next send of a
 * pipelined loop would jump the gap unnoticed.
 */
final class Fences {
    /** For each key, its failed errands and what tells their callers. */
    private final Map<Lane, Map<Errand, Future<?>>> raised = new HashMap<>();

    private final Map<Lane, Set<Errand>> waiting = new HashMap<>();
    private volatile boolean anyRaised;

    /** One key of one topic. */
    record Lane(String topic, ByteBuffer key) {
        static Lane of(Destination topic, byte[] key) {
            return new Lane(topic.name(), ByteBuffer.wrap(key));
        }
    }

    synchronized void raise(Lane lane, Errand failed, CompletableFuture<?> told) {
        failed.failing(told);
        raised.computeIfAbsent(lane, same -> new HashMap<>()).put(failed, told);
        anyRaised = true;
        waiting.getOrDefault(lane, Set.of()).forEach(Errand::markOvertaking);
        Futures.whenDone(told, (value, failure) -> lift(lane, failed));
    }

    private synchronized void lift(Lane lane, Errand failed) {
        raised.computeIfPresent(
                lane, (same, failures) -> failures.remove(failed) != null && failures.isEmpty() ? null : failures);
        anyRaised = !raised.isEmpty();
    }

    /** Whether a send would overtake a failure. A behaviour may always retry its own. */
    boolean stop(Destination topic, byte @Nullable [] key, Errand errand) {
        return key != null && ((anyRaised && isShut(Lane.of(topic, key), errand)) || errand.isOvertaking());
    }

    private synchronized boolean isShut(Lane lane, Errand errand) {
        Map<Errand, Future<?>> failures = raised.get(lane);
        return failures != null
                && !failures.containsKey(errand)
                && !failures.values().stream().allMatch(Future::isDone);
    }

    /** Has an errand that cannot be sent yet remember any fence that stands before it is. */
    synchronized void watch(Lane lane, Errand errand) {
        if (isShut(lane, errand)) {
            errand.markOvertaking();
        }
        waiting.computeIfAbsent(lane, same -> new HashSet<>()).add(errand);
    }

    synchronized void unwatch(Lane lane, Errand errand) {
        waiting.computeIfPresent(lane, (same, errands) -> errands.remove(errand) && errands.isEmpty() ? null : errands);
    }
}

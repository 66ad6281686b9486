package dev.waybill.memory;

import dev.waybill.core.runtime.Scheduler;
import dev.waybill.memory.transport.Surroundings;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.TransportException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Keeps a record of what is stored, and the faults that a test has asked for. */
final class TestSurroundings implements Surroundings {
    private final Scheduler clock;
    private final Activity activity;
    private final Map<String, List<Delivery>> stored = new HashMap<>();
    private final List<String> failing = new ArrayList<>();
    private final List<String> duplicating = new ArrayList<>();

    TestSurroundings(Scheduler clock, Activity activity) {
        this.clock = clock;
        this.activity = activity;
    }

    @Override
    public long millis() {
        return clock.millis();
    }

    @Override
    public void park(BooleanSupplier condition, Duration limit) {
        // A pump that woke by the real clock would look like work that never ends.
        activity.park(condition, activity.isCurrent() ? Duration.ofDays(1) : limit);
    }

    @Override
    public synchronized int copies(String topic) {
        if (failing.remove(topic)) {
            throw new TransportException(TransportException.Fault.UNAVAILABLE, "The test asked for this failure.");
        }
        return duplicating.remove(topic) ? 2 : 1;
    }

    @Override
    public synchronized void stored(String topic, Delivery message) {
        stored.computeIfAbsent(topic, name -> new ArrayList<>()).add(message);
    }

    synchronized List<Delivery> stored(String topic) {
        return List.copyOf(stored.getOrDefault(topic, List.of()));
    }

    synchronized void failNext(String topic) {
        failing.add(topic);
    }

    synchronized void duplicateNext(String topic) {
        duplicating.add(topic);
    }
}

package dev.waybill.conformance;

import dev.waybill.spi.Delivery;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What one instance has received from one topic, as seen at the port. */
final class Intake {
    private static final int QUIET_POLLS = 3;

    private final Set<String> acked = new HashSet<>();
    private int messages;
    private long bytes;
    private int emptyPolls;
    private boolean gaveUpShards;

    synchronized void polled(List<Delivery> deliveries) {
        emptyPolls = deliveries.isEmpty() ? emptyPolls + 1 : 0;
        messages += deliveries.size();
        bytes += deliveries.stream().mapToLong(Delivery::size).sum();
    }

    synchronized void acked(List<Delivery> done) {
        done.forEach(delivery -> acked.add(Call.idOf(delivery)));
    }

    synchronized void gaveUpShards() {
        gaveUpShards = true;
    }

    synchronized boolean hasGivenUpShards() {
        return gaveUpShards;
    }

    synchronized Set<String> ackedIds() {
        return Set.copyOf(acked);
    }

    /** How many messages were delivered in all. */
    synchronized int messages() {
        return messages;
    }

    synchronized long bytes() {
        return bytes;
    }

    /** Waits for several polls in a row, from now on, that bring nothing. */
    void awaitQuiet(Rig rig) {
        synchronized (this) {
            emptyPolls = 0;
        }
        rig.await("the receiver goes on polling and gets nothing", this::isQuiet);
    }

    private synchronized boolean isQuiet() {
        return emptyPolls >= QUIET_POLLS;
    }
}

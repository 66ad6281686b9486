package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Receipt;
import dev.waybill.spi.Delivery;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What one instance has received from one topic, as seen at the port. */
final class Intake {
    private static final int QUIET_POLLS = 3;

    private final Set<String> acked = new HashSet<>();
    private Set<Integer> shards = Set.of();
    private Duration lease = Duration.ZERO;
    private int messages;
    private long bytes;
    private int emptyPolls;
    private boolean handingOver;

    synchronized void polled(List<Delivery> deliveries) {
        emptyPolls = deliveries.isEmpty() ? emptyPolls + 1 : 0;
        messages += deliveries.size();
        bytes += deliveries.stream().mapToLong(Delivery::size).sum();
    }

    synchronized void acked(List<Delivery> done) {
        done.forEach(delivery -> acked.add(Call.idOf(delivery)));
    }

    synchronized void owns(Set<Integer> now) {
        shards = Set.copyOf(now);
    }

    synchronized Set<Integer> shards() {
        return shards;
    }

    synchronized void leased(Duration length) {
        lease = Collections.max(List.of(lease, length));
    }

    /** The longest lease on a message or a partition; zero if there are none. */
    synchronized Duration lease() {
        return lease;
    }

    synchronized void handoverBegan() {
        handingOver = true;
    }

    synchronized boolean hasBegunAHandover() {
        return handingOver;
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

    void awaitAcked(Rig rig, Receipt receipt) {
        rig.eventually(() -> assertThat(ackedIds()).as("acknowledged messages").contains(receipt.id()));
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

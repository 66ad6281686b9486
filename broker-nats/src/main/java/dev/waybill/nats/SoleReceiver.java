package dev.waybill.nats;

import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.Receiver;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * Reads dead letters, which have one reader at a time and no balancer. It claims their one partition itself, so they
 * come oldest first however the last pass ended.
 */
final class SoleReceiver implements Receiver {
    private static final Duration RENEWAL = Leases.LENGTH.dividedBy(5);

    private final OrderedReceiver ordered;
    private final Ownership ownership;
    private Deadline nextRenewal = Deadline.after(Duration.ZERO);

    SoleReceiver(OrderedReceiver ordered, Ownership ownership) {
        this.ordered = ordered;
        this.ownership = ownership;
    }

    @Override
    public List<Delivery> poll(Set<Integer> paused, Duration maxWait) {
        if (nextRenewal.hasPassed()) {
            nextRenewal = Deadline.after(RENEWAL);
            ordered.flush(); // After a slow pass the claim may have lapsed, and would take these with it.
            Set<Integer> lapsed = ordered.renew(Leases.LENGTH);
            if (!lapsed.isEmpty()) {
                ownership.lost(lapsed);
            }
        }
        if (!ordered.owns(0) && ordered.claim(0, Leases.LENGTH)) {
            ownership.assigned(Set.of(0));
        }
        return ordered.poll(paused, maxWait);
    }

    @Override
    public void wake() {
        ordered.wake();
    }

    @Override
    public void ack(List<Delivery> done) {
        ordered.ack(done);
    }

    @Override
    public void flush() {
        ordered.flush();
    }

    @Override
    public boolean isAttached() {
        return ordered.isAttached();
    }

    @Override
    public void close() {
        ordered.close();
    }
}

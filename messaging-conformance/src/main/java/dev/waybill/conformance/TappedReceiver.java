package dev.waybill.conformance;

import dev.waybill.conformance.Call.Op;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Receiver;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** The receiving side of a {@link Tap}. */
record TappedReceiver(Receiver real, Destination topic, Tap tap, Shards shards, Intake intake) implements Receiver {
    @Override
    public List<Delivery> poll(Set<Integer> paused, Duration maxWait) {
        tap.check(new Call(Op.POLL, topic));
        List<Delivery> deliveries = shards.during(paused, () -> real.poll(paused, maxWait));
        intake.polled(deliveries);
        return deliveries;
    }

    @Override
    public void wake() {
        real.wake();
    }

    @Override
    public void ack(List<Delivery> done) {
        tap.check(new Call(Op.ACK, topic));
        real.ack(done);
        intake.acked(done);
    }

    @Override
    public void flush() {
        tap.check(new Call(Op.ACK, topic));
        real.flush();
    }

    @Override
    public boolean isAttached() {
        return real.isAttached();
    }

    @Override
    public void close() {
        real.close();
    }
}

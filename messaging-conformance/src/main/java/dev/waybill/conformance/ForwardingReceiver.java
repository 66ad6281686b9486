package dev.waybill.conformance;

import dev.waybill.spi.Claims;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.Receiver;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Passes every call on, as {@link ForwardingTransport} does. */
public abstract class ForwardingReceiver implements Receiver {
    private final Receiver real;

    /** A receiver in front of that one. */
    protected ForwardingReceiver(Receiver real) {
        this.real = real;
    }

    @Override
    public List<Delivery> poll(Set<Integer> paused, Duration maxWait) {
        return real.poll(paused, maxWait);
    }

    @Override
    public void wake() {
        real.wake();
    }

    @Override
    public void ack(List<Delivery> done) {
        real.ack(done);
    }

    @Override
    public void commit(List<Delivery> done, Map<Destination, List<Parcel>> sends) {
        real.commit(done, sends);
    }

    @Override
    public void flush() {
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

    @Override
    public Optional<Claims> claims() {
        return real.claims();
    }

    @Override
    public boolean isShared() {
        return real.isShared();
    }

    @Override
    public void demand(int messages) {
        real.demand(messages);
    }

    @Override
    public Duration lease() {
        return real.lease();
    }

    @Override
    public void renew(List<Delivery> held) {
        real.renew(held);
    }
}

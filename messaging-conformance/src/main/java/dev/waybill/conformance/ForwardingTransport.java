package dev.waybill.conformance;

import dev.waybill.BrokerBuilder;
import dev.waybill.Capability;
import dev.waybill.StartAt;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Layout;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.Receiver;
import dev.waybill.spi.ReceiverSpec;
import dev.waybill.spi.Sender;
import dev.waybill.spi.Transport;
import java.util.Optional;
import java.util.Set;

/** Passes every call on. Override some for {@link BrokerBuilder#decorateTransport}. */
public abstract class ForwardingTransport implements Transport {
    private final Transport real;

    /** A transport in front of that one. */
    protected ForwardingTransport(Transport real) {
        this.real = real;
    }

    @Override
    public String brokerName() {
        return real.brokerName();
    }

    @Override
    public int maxNameLength() {
        return real.maxNameLength();
    }

    @Override
    public boolean hasPrivateInboxes() {
        return real.hasPrivateInboxes();
    }

    @Override
    public Set<Capability> capabilities() {
        return real.capabilities();
    }

    @Override
    public Layout declare(Destination topic, boolean create) {
        return real.declare(topic, create);
    }

    @Override
    public void declareGroup(Destination topic, String group, StartAt start, boolean create) {
        real.declareGroup(topic, group, start, create);
    }

    @Override
    public Sender sender(Destination topic) {
        return real.sender(topic);
    }

    @Override
    public Receiver receiver(ReceiverSpec spec, Ownership ownership) {
        return real.receiver(spec, ownership);
    }

    @Override
    public void ping() {
        real.ping();
    }

    @Override
    public <C> Optional<C> unwrap(Class<C> type) {
        return real.unwrap(type);
    }

    @Override
    public void close() {
        real.close();
    }
}

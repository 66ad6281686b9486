package dev.waybill.core.handle;

import dev.waybill.Capability;
import dev.waybill.IngressBehavior;
import dev.waybill.MessagingNotSupportedException;
import dev.waybill.core.config.Settings;
import dev.waybill.core.relay.Relays;
import dev.waybill.core.runtime.Gate;
import dev.waybill.core.runtime.Observers;
import dev.waybill.core.runtime.Scheduler;
import dev.waybill.core.send.Callbacks;
import dev.waybill.core.send.Forwarder;
import dev.waybill.core.send.Postponer;
import dev.waybill.core.send.Publisher;
import dev.waybill.core.send.Validation;
import dev.waybill.core.topology.Names;
import dev.waybill.core.topology.Topology;
import dev.waybill.core.wire.Codecs;
import dev.waybill.spi.Transport;
import java.time.Instant;

/** The parts of one engine that its subscriptions and features share. */
public record Services(
        Settings settings,
        Scheduler scheduler,
        Transport transport,
        Topology topology,
        Codecs codecs,
        Validation validation,
        Gate<IngressBehavior> ingress,
        Publisher publisher,
        Forwarder forwarder,
        Postponer postponer,
        Relays relays,
        Callbacks callbacks,
        CrashGuard crashGuard,
        Observers observers) {
    /** The broker's names for things. */
    public Names names() {
        return topology.names();
    }

    /** The time on the engine's clock. */
    public Instant now() {
        return scheduler.now();
    }

    /** Throws {@link MessagingNotSupportedException} unless the broker can do that. */
    public void require(Capability capability) {
        if (!transport.capabilities().contains(capability)) {
            throw capability.refusal(transport.brokerName());
        }
    }

    /** The transport's side of a capability, or {@link MessagingNotSupportedException}. */
    public <P> P require(Capability capability, Class<P> port) {
        require(capability);
        return transport.unwrap(port).orElseThrow(() -> capability.refusal(transport.brokerName()));
    }
}

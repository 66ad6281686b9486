package dev.waybill.core.send;

import dev.waybill.Capability;
import dev.waybill.EncodedMessage;
import dev.waybill.core.runtime.Memo;
import dev.waybill.core.topology.Topology;
import dev.waybill.core.wire.Partitioner;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Layout;
import dev.waybill.spi.Sender;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One topic's way to the transport: its sender, and its turn among partitions. */
final class Outlet {
    private final Transport transport;
    private final Topology topology;
    private final Destination topic;

    private final AtomicInteger rotation =
            new AtomicInteger(ThreadLocalRandom.current().nextInt());
    private final Memo<Outlet, Sender> sender = new Memo<>();

    Outlet(Transport transport, Topology topology, Destination topic) {
        this.topology = topology;
        this.transport = transport;
        this.topic = topic;
    }

    Destination topic() {
        return topic;
    }

    /**
     * The layout to send a message by, declaring the topic on first use, or else the reason why the topic cannot take
     * it.
     */
    Layout admit(Destination described, EncodedMessage message, int size) {
        if (message.topic().compression().isPresent()
                && described.kind() == Destination.Kind.TOPIC
                && !transport.capabilities().contains(Capability.COMPRESSION)) {
            throw Capability.COMPRESSION.refusal(transport.brokerName());
        }
        Layout layout = topology.layout(described);
        if (size > layout.maxMessageBytes()) {
            topology.forget(topic); // So that raising the limit on the broker takes effect.
            throw new TransportException(
                    TransportException.Fault.REFUSED,
                    "It has %d bytes, and the limit is %d. Send less, or raise the limit on the broker."
                            .formatted(size, layout.maxMessageBytes()));
        }
        return layout;
    }

    /** Has the topic declared again if it, or the group that it needs, may have been deleted. */
    void failed(TransportException why) {
        boolean derived =
                topic.kind() == Destination.Kind.DEAD_LETTERS || topic.kind() == Destination.Kind.REDELIVERIES;
        if (derived
                || why.fault() == TransportException.Fault.MISSING
                || why.fault() == TransportException.Fault.NO_SUBSCRIBERS) {
            topology.forget(topic);
        }
    }

    int partition(byte @Nullable [] key, int partitions) {
        return key != null
                ? Partitioner.partition(key, partitions)
                : Math.floorMod(rotation.getAndIncrement(), partitions);
    }

    /**
     * A working sender. A broken one is closed first, which reports its parcels and so raises their fences: look at
     * those only after this call.
     */
    Sender sender() {
        Sender current = sender.peek(this);
        if (current != null && !current.isBroken()) {
            return current;
        }
        if (current != null) {
            current.close();
            sender.forget(this, current);
        }
        return sender.get(this, () -> transport.sender(topic));
    }

    void close() {
        Sender current = sender.peek(this);
        if (current != null) {
            current.close();
        }
    }
}

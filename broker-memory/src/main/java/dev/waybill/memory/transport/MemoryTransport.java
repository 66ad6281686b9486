package dev.waybill.memory.transport;

import dev.waybill.StartAt;
import dev.waybill.spi.Backlog;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Layout;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.Receiver;
import dev.waybill.spi.ReceiverSpec;
import dev.waybill.spi.Sender;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException;
import java.util.List;

/** One client of a memory broker. Every call finishes at once, and a send is reported before it returns. */
final class MemoryTransport implements Transport, Backlog {
    private static final int MAX_NAME_LENGTH = 255;

    private final MemoryServer server;

    MemoryTransport(MemoryServer server) {
        this.server = server;
    }

    @Override
    public String brokerName() {
        return "memory";
    }

    @Override
    public int maxNameLength() {
        return MAX_NAME_LENGTH;
    }

    @Override
    public Layout declare(Destination topic, boolean create) {
        return server.topic(topic, create).layout();
    }

    /** As on Kafka, a group is only a position, so it needs no leave to be created. */
    @Override
    public void declareGroup(Destination topic, String group, StartAt start, boolean create) {
        server.topic(topic, false).group(group, start);
    }

    @Override
    public Sender sender(Destination destination) {
        MemoryTopic topic = server.topic(destination, false);
        return new Sender() {
            @Override
            public void send(Parcel parcel) {
                try {
                    server.admit(topic, parcel);
                    parcel.stored(topic.append(
                            parcel, parcel.partition(), server.surroundings().copies(destination.name())));
                } catch (TransportException e) {
                    parcel.failed(e);
                }
            }

            @Override
            public void close() {
                // Nothing is ever unreported.
            }
        };
    }

    @Override
    public Receiver receiver(ReceiverSpec spec, Ownership ownership) {
        return new MemoryReceiver(server.topic(spec.topic(), false), spec, ownership, server.surroundings());
    }

    @Override
    public long count(Destination topic, String group) {
        return server.topic(topic, false).waiting(group, Long.MAX_VALUE).size();
    }

    @Override
    public List<Delivery> peek(Destination topic, String group, int max) {
        return server.topic(topic, false).waiting(group, max);
    }

    @Override
    public void ping() {
        // The heap always answers.
    }

    @Override
    public void close() {
        // There is no connection, and a shared broker outlives its clients.
    }
}

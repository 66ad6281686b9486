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
import dev.waybill.spi.Transactions;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** One client of a memory broker. Every call finishes at once, and a send is reported before it returns. */
final class MemoryTransport extends MemoryTraits implements Transport, Backlog, Transactions {
    private final MemoryServer server;

    MemoryTransport(MemoryServer server) {
        this.server = server;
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
            private volatile boolean broken;

            @Override
            public void send(Parcel parcel) {
                try {
                    server.admit(topic, Entry.weight(parcel));
                    parcel.stored(topic.append(
                            parcel, parcel.partition(), server.surroundings().copies(destination.name())));
                } catch (TransportException e) {
                    broken = topic.isDeleted();
                    parcel.failed(e);
                }
            }

            @Override
            public boolean isBroken() {
                return broken;
            }

            @Override
            public void close() {
                // Nothing is ever unreported.
            }
        };
    }

    @Override
    public Receiver receiver(ReceiverSpec spec, Ownership ownership) {
        return new MemoryReceiver(server, spec, ownership);
    }

    @Override
    public void prepare() {
        // There is nothing to open.
    }

    @Override
    public void commit(Map<Destination, List<Parcel>> sends) {
        server.storeAll(sends);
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
    public <C> Optional<C> unwrap(Class<C> type) {
        return Stream.of(this, new MemoryCatalog(server))
                .filter(type::isInstance)
                .map(type::cast)
                .findFirst();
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

package dev.waybill.core.send;

import dev.waybill.ConfigurationException;
import dev.waybill.EncodedMessage;
import dev.waybill.InvalidMessageException;
import dev.waybill.Position;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import dev.waybill.Topic;
import dev.waybill.Transaction;
import dev.waybill.TransactionFencedException;
import dev.waybill.Window;
import dev.waybill.core.topology.Faults;
import dev.waybill.core.topology.Names;
import dev.waybill.core.wire.EnvelopeWriter;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.Transactions;
import dev.waybill.spi.TransportException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The messages of one transaction, encoded and checked, for the transport to commit. Confined to one thread. */
public final class Shipment implements Transaction, AutoCloseable {
    private final Publisher publisher;
    private final Postponer postponer;
    private final Forwarder forwarder;
    private final Names names;
    private final Window limit;
    private final List<Item> items = new ArrayList<>();
    private long bytes;
    private volatile boolean closed;

    Shipment(Publisher publisher, Postponer postponer, Forwarder forwarder, Names names, Window limit) {
        this.publisher = publisher;
        this.postponer = postponer;
        this.forwarder = forwarder;
        this.names = names;
        this.limit = limit;
    }

    @Override
    public <T> void publish(Topic<T> topic, T payload, PublishOptions options) {
        forward(publisher.encode(topic, payload, options));
    }

    @Override
    public void publishTombstone(Topic<?> topic, String key) {
        forward(publisher.encodeTombstone(topic, PublishOptions.defaults().key(key)));
    }

    @Override
    public void forward(EncodedMessage message) {
        if (closed) {
            throw new ConfigurationException(
                    "This transaction has ended. Add to it only during the call that it was given to.");
        }
        Leg leg = postponer.route(names.topic(message.topic()), EnvelopeWriter.keepingId(message));
        Item item;
        try {
            item = new Item(forwarder.outlet(leg.topic()), leg);
        } catch (TransportException e) {
            throw Faults.ofRefusal(message, e);
        }
        if (items.size() == limit.messages() || (!items.isEmpty() && bytes + item.size() > limit.bytes())) {
            throw new InvalidMessageException(
                    "A transaction holds %d messages and %d bytes at most. Split it, or raise sendWindowMessages and sendWindowBytes."
                            .formatted(limit.messages(), limit.bytes()));
        }
        items.add(item);
        bytes += item.size();
    }

    /** What has been added, by topic. */
    public Map<Destination, List<Parcel>> sends() {
        Map<Destination, List<Parcel>> sends = new LinkedHashMap<>();
        items.forEach(item -> sends.computeIfAbsent(item.outlet().topic(), topic -> new ArrayList<>())
                .add(item));
        return sends;
    }

    /** Commits what has been added by itself, and returns the receipts. */
    public List<Receipt> commit(Transactions transactions) {
        if (items.isEmpty()) {
            return List.of();
        }
        try {
            transactions.commit(sends());
        } catch (TransportException e) {
            items.forEach(item -> item.failed(e));
            throw e.getCause() instanceof TransactionFencedException fenced
                    ? fenced
                    : Faults.ofPublish(items.get(0).message(), e);
        }
        return items.stream().map(item -> item.receipt(item.position)).toList();
    }

    /** Refuses further messages. */
    @Override
    public void close() {
        closed = true;
    }

    private static final class Item extends Post {
        private volatile @Nullable Position position;

        Item(Outlet outlet, Leg leg) {
            super(outlet, leg);
        }

        @Override
        public void stored(@Nullable Position at) {
            position = at;
        }

        @Override
        public void failed(TransportException why) {
            outlet().failed(why); // The commit has thrown it.
        }
    }
}

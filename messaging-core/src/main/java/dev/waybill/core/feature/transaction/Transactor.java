package dev.waybill.core.feature.transaction;

import static java.util.Objects.requireNonNull;

import dev.waybill.Capability;
import dev.waybill.ConfigurationException;
import dev.waybill.MessageBroker;
import dev.waybill.Receipt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Transaction;
import dev.waybill.TransactionalHandler;
import dev.waybill.core.dispatch.Grouping;
import dev.waybill.core.handle.Handling;
import dev.waybill.core.handle.Services;
import dev.waybill.core.send.Shipment;
import dev.waybill.core.topology.Faults;
import dev.waybill.spi.Transactions;
import dev.waybill.spi.TransportException;
import java.util.List;
import java.util.function.Consumer;

/**
 * The two kinds of transaction. Each collects its messages first, so none is open while the application's code runs.
 */
public final class Transactor {
    private final Services services;

    /** The transactions of one engine. */
    public Transactor(Services services) {
        this.services = services;
    }

    /** See {@link MessageBroker#transaction}. */
    public List<Receipt> run(Consumer<Transaction> sends) {
        Transactions transactions = transactions();
        try (Shipment shipment = services.publisher().newShipment()) {
            sends.accept(shipment);
            return shipment.commit(transactions);
        }
    }

    /**
     * See {@link MessageBroker#subscribeTransactional}. A partition is handled in order, since output that was
     * committed above a message that was not would be stored again after a crash.
     */
    public <T> Handling<T> handling(SubscribeOptions options, TransactionalHandler<T> handler) {
        requireNonNull(handler, "handler");
        Transactions transactions = transactions();
        if (options.group().isEmpty()) {
            throw new ConfigurationException(
                    "A broadcast has no position to commit with its output. Use a group, or call transaction(...) in a plain handler.");
        }
        try {
            transactions.prepare();
        } catch (TransportException e) {
            throw Faults.translate(e);
        }
        return new Handling<>(
                Handling.Kind.TRANSACTIONAL, Grouping.singly(options.concurrency(), Grouping.Order.BY_SHARD), call -> {
                    try (Shipment output = services.publisher().newShipment()) {
                        handler.handle(call.message(), output);
                        call.attempt().output(output.sends());
                    }
                });
    }

    private Transactions transactions() {
        services.forwarder().checkOpen();
        return services.require(Capability.TRANSACTIONS, Transactions.class);
    }
}

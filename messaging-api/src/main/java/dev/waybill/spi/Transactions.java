package dev.waybill.spi;

import dev.waybill.Capability;
import dev.waybill.TransactionFencedException;
import java.util.List;
import java.util.Map;

/**
 * A transport's ability to store messages all together or not at all, which has {@link Capability#TRANSACTIONS} and is
 * given out by {@link Transport#unwrap}. Its receivers implement {@link Receiver#commit}. Thread-safe.
 */
public interface Transactions {
    /**
     * Does what is slow or may be refused about the first transaction, so that it shows at set-up. It may be repeated.
     */
    void prepare();

    /**
     * Stores the parcels in declared topics, each topic's in order, and blocks for the outcome, for about the send
     * timeout at most. Before it returns each has been reported as stored. If it throws none is reported, and none is
     * ever delivered unless the fault is {@code OUTCOME_UNKNOWN}.
     *
     * @throws TransportException caused by a {@link TransactionFencedException} from the moment that it is fenced
     */
    void commit(Map<Destination, List<Parcel>> sends);
}

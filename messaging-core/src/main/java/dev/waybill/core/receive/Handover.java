package dev.waybill.core.receive;

import dev.waybill.MessagingObserver.Rebalance.Change;
import dev.waybill.core.runtime.Deadline;
import dev.waybill.core.runtime.Failures;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.TransportException;
import java.time.Duration;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a change of ownership does to the messages that are held. Runs on the pump's thread. */
final class Handover implements Ownership {
    private static final Logger LOG = LoggerFactory.getLogger(Handover.class);

    private final Ledger ledger;
    private final Sink sink;
    private final Pump.Listener listener;
    private final Runnable settle;

    /** {@code settle} acknowledges what is finished, and waits for the broker. */
    Handover(Ledger ledger, Sink sink, Pump.Listener listener, Runnable settle) {
        this.ledger = ledger;
        this.sink = sink;
        this.listener = listener;
        this.settle = settle;
    }

    @Override
    public void assigned(Set<Integer> shards) {
        ledger.own(shards);
        report(Change.ASSIGNED, shards);
    }

    @Override
    public void revoking(Set<Integer> shards, Duration patience) {
        sink.evict(ledger.shards(shards), Deadline.after(patience));
        try {
            settle.run();
        } catch (TransportException e) {
            LOG.warn(
                    "Partitions {} were handed over with unconfirmed acknowledgements, so messages may come again: {}",
                    shards,
                    Failures.message(e));
        }
        ledger.disown(shards);
        report(Change.REVOKED, shards);
    }

    @Override
    public void lost(Set<Integer> shards) {
        Set<Shard> gone = ledger.shards(shards);
        ledger.disown(shards);
        sink.evict(gone, Deadline.after(Duration.ZERO));
        report(Change.LOST, shards);
    }

    @Override
    public void trimmed(String detail) {
        listener.missed(detail);
    }

    private void report(Change change, Set<Integer> shards) {
        if (!shards.isEmpty()) {
            listener.changed(change, Set.copyOf(shards));
        }
    }
}

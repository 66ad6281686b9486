package dev.waybill.core.receive;

import dev.waybill.MessagingObserver.Rebalance.Change;
import dev.waybill.core.runtime.Failures;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.Receiver;
import dev.waybill.spi.ReceiverSpec;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The life of one receiver: polling, acknowledging, renewing, and changes of ownership. */
final class Session implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Session.class);
    private static final Duration BUSY_POLL = Duration.ofMillis(50);
    private static final Duration IDLE_POLL = Duration.ofSeconds(1);

    private final boolean grouped;
    private final Sink sink;
    private final Pump.Listener listener;
    private final Ledger ledger;
    private final Handover handover = new Handover();
    private final Receiver receiver;
    private final @Nullable Balancer balancer;
    private final boolean shared;
    private final long renewAfterNanos;
    private final Pump.Settling settling;
    private @Nullable RuntimeException failedCommit;

    /**
     * Opens the receiver, on the thread that will use it.
     *
     * @param eager whether a finished message ends the poll, and does not wait for it to end
     */
    Session(
            Transport transport,
            ReceiverSpec spec,
            Sink sink,
            Pump.Listener listener,
            Pump.Settling settling,
            boolean eager) {
        this.settling = settling;
        this.grouped = spec.group() != null;
        this.sink = sink;
        this.listener = listener;
        this.ledger = new Ledger(spec.topic(), spec.window(), this::wake, () -> !grouped || isAttached());
        this.receiver = transport.receiver(spec, handover);
        this.balancer = receiver.claims()
                .map(claims -> new Balancer(claims, handover, System.nanoTime()))
                .orElse(null);
        this.shared = receiver.isShared();
        this.renewAfterNanos = receiver.lease().toNanos() / 3;
        if (eager) {
            ledger.wakeWhenFinished();
        }
        if (shared) {
            ledger.limitTo(new Appetite(sink.concurrency(), System.nanoTime()));
        }
        if (renewAfterNanos > 0) {
            ledger.trackLeases();
        }
    }

    /** Whether it is in its group and in touch with the broker. Any thread. */
    boolean isAttached() {
        return receiver.isAttached() && (balancer == null || balancer.isTrusted(System.nanoTime()));
    }

    /** Ends the current turn early. Any thread. */
    void wake() {
        receiver.wake();
    }

    /** Does what is due, then polls once, for {@code longest} at most if that is given. */
    void turn(boolean fetch, @Nullable Duration longest) {
        acknowledge();
        long now = System.nanoTime();
        if (balancer != null) {
            balancer.tick(now);
        }
        if (renewAfterNanos > 0) {
            List<Delivery> due = ledger.dueForRenewal(now - renewAfterNanos, now);
            if (!due.isEmpty()) {
                receiver.renew(due);
            }
        }
        if (shared) {
            receiver.demand(ledger.demand(now));
        }
        Duration wait =
                longest != null ? longest : ledger.isBusy() ? BUSY_POLL : balancer != null ? Balancer.LOOK : IDLE_POLL;
        List<Delivery> deliveries = receiver.poll(ledger.paused(fetch), wait);
        if (!deliveries.isEmpty()) {
            sink.admit(ledger.hold(deliveries, now));
        }
    }

    /** Acknowledges what is finished, and waits for the broker. */
    void settle() {
        acknowledge();
        receiver.flush();
    }

    /** Gives everything up at once, before closing the receiver lets a successor start. */
    void abandon() {
        handover.lost(ledger.owned());
    }

    @Override
    public void close() {
        sink.evict(ledger.disown(ledger.owned()));
        receiver.close();
    }

    private void acknowledge() {
        if (failedCommit != null) {
            throw failedCommit; // It failed during a handover, and a later commit would pass its messages.
        }
        List<Held> finished = ledger.takeFinished();
        if (finished.isEmpty()) {
            return;
        }
        List<Delivery> done = new ArrayList<>(finished.size());
        finished.forEach(held -> done.add(held.delivery()));
        if (settling == Pump.Settling.BY_ACKNOWLEDGING) {
            receiver.ack(done);
        } else {
            commit(done, finished);
        }
    }

    private void commit(List<Delivery> done, List<Held> finished) {
        Map<Destination, List<Parcel>> sends = new LinkedHashMap<>();
        finished.forEach(held -> held.output()
                .forEach((topic, parcels) ->
                        sends.computeIfAbsent(topic, same -> new ArrayList<>()).addAll(parcels)));
        try {
            receiver.commit(done, sends);
            finished.forEach(held -> held.shard().committed(held));
        } catch (RuntimeException e) {
            failedCommit = e;
            if (e instanceof TransportException why) {
                sends.values().forEach(parcels -> parcels.forEach(parcel -> parcel.failed(why)));
            }
            throw e;
        }
    }

    /** What a change of ownership does to the messages held, whether the broker or the balancer made it. */
    private final class Handover implements Ownership, Balancer.Owner {
        @Override
        public Set<Integer> owned() {
            return ledger.owned();
        }

        @Override
        public void assigned(Set<Integer> shards) {
            if (!shards.isEmpty()) {
                ledger.own(shards);
                report(Change.ASSIGNED, shards);
            }
        }

        @Override
        public void revoking(Set<Integer> shards, Duration patience) {
            sink.evict(ledger.leave(shards)).await(Deadline.after(patience));
            left(shards);
        }

        @Override
        public Future<?> leave(int shard) {
            return sink.evict(ledger.leave(Set.of(shard))).over();
        }

        @Override
        public void left(Set<Integer> shards) {
            try {
                settle();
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
        public void lost(Set<Integer> numbers) {
            Set<Integer> shards =
                    numbers.stream().filter(ledger.owned()::contains).collect(Collectors.toSet());
            sink.evict(ledger.disown(shards)).cutOff().run();
            if (balancer != null) {
                balancer.forget(numbers, System.nanoTime());
            }
            report(Change.LOST, shards);
        }

        @Override
        public void trimmed(String detail) {
            listener.missed(detail);
        }

        private void report(Change change, Set<Integer> shards) {
            if (!shards.isEmpty() && !shared) { // Nobody owns a shared queue.
                listener.changed(change, Set.copyOf(shards));
            }
        }
    }
}

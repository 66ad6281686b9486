package dev.waybill.pubsub;

import dev.waybill.Window;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.Receiver;
import dev.waybill.spi.ReceiverSpec;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Reads one subscription with unary pulls. Unlike a stream, they bring only what the engine has room for, and a key
 * stays with whoever holds its batch, whatever happens to connections.
 */
final class PullReceiver implements Receiver {
    private static final int MOST_PULLS = 4;
    private static final Duration TENDING = Duration.ofSeconds(1);
    private static final Duration CLOSING = Duration.ofSeconds(1);

    /** The emulator puts a nacked message behind its key's later ones, but keeps the order when a lease ends. */
    private static final Duration ORDERED_HAND_BACK = Duration.ofSeconds(1);

    private final Line line;
    private final Ownership ownership;
    private final Window window;
    private final boolean shared;
    private final boolean ordered;
    private final boolean sifting;
    private final Duration watchInterval;
    private final Supplier<CompletableFuture<Boolean>> isOrphan;
    private final Runnable onClose;

    private final Mailbox mailbox = new Mailbox();
    private final Leases leases;
    private final Pulls pulls;
    private final Acks acks;

    /** Pulled, and not yet returned. */
    private final Deque<PubSubDelivery> buffer = new ArrayDeque<>();

    private Deadline bufferRenewal = Deadline.after(Duration.ZERO);
    private Deadline nextWatch;
    private int demand;

    /** Near the largest of the recent messages, since a pull cannot be limited in bytes. A guess at first. */
    private int messageBytes = 64 << 10;

    private boolean assigned;
    private boolean woken;
    private volatile boolean over;

    /**
     * @param isOrphan asks whether the subscription's topic has been deleted
     * @param onClose runs last of all
     */
    PullReceiver(
            Line line,
            ReceiverSpec spec,
            Ownership ownership,
            Duration lease,
            boolean emulated,
            Supplier<CompletableFuture<Boolean>> isOrphan,
            Runnable onClose) {
        this.line = line;
        this.ownership = ownership;
        this.window = spec.window();
        this.shared = spec.group() != null;
        this.ordered = spec.topic().keyed();
        this.sifting = spec.topic().kind() == Destination.Kind.DEAD_LETTERS;
        this.isOrphan = isOrphan;
        this.onClose = onClose;
        this.watchInterval = Duration.ofSeconds(emulated ? 3 : 120); // The service rations administrative calls.
        this.nextWatch = Deadline.after(watchInterval);
        this.demand = window.messages();
        this.leases = new Leases(line, mailbox, lease);
        // The emulator goes on filling a waiting pull after it is cancelled, which would strand messages. It
        // hands out little of an ordered subscription at a time, so further pulls would mostly come back empty.
        this.pulls = new Pulls(
                line,
                mailbox,
                sifting || (emulated && ordered) ? 1 : MOST_PULLS,
                !emulated,
                (messages, at) -> admit(leases.take(messages, at)));
        this.acks = new Acks(
                line,
                ordered,
                lease,
                failure -> mailbox.post(() -> {
                    if (failure != null) {
                        throw failure;
                    }
                    pulls.stir();
                }));
    }

    @Override
    public List<Delivery> poll(Set<Integer> paused, Duration maxWait) {
        if (!assigned) {
            assigned = true;
            ownership.assigned(Set.of(0));
        }
        // A key's next batch waits for this one's acknowledgements, which the engine brings only between polls.
        boolean awaitsAcks = ordered && !leases.isEmpty();
        Deadline deadline =
                Deadline.after(awaitsAcks ? Duration.ofNanos(Math.min(pulls.rest(), maxWait.toNanos())) : maxWait);
        try {
            return poll(!paused.contains(0), deadline);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return List.of();
        } catch (TransportException e) {
            over = true;
            throw e;
        } finally {
            woken = false;
        }
    }

    private List<Delivery> poll(boolean fetch, Deadline deadline) throws InterruptedException {
        for (long wait = 0; ; ) {
            mailbox.open(wait);
            tend();
            boolean keepsUp = acks.backlog() < Math.max(Line.MOST_IDS, window.messages());
            long again = pulls.want(fetch && keepsUp ? room() - buffer.size() : 0);
            if (fetch && !buffer.isEmpty()) {
                return takeFromBuffer();
            }
            if (woken || deadline.hasPassed()) {
                return List.of();
            }
            wait = Math.min(Math.min(again, deadline.nanosLeft()), TENDING.toNanos());
        }
    }

    private int room() {
        return (int) Math.max(1, Math.min(shared ? demand : window.messages() / 2, window.bytes() / 2 / messageBytes));
    }

    private void admit(List<PubSubDelivery> deliveries) {
        if (buffer.isEmpty()) {
            bufferRenewal = Deadline.after(lease().dividedBy(10));
        }
        buffer.addAll(deliveries);
        messageBytes = deliveries.stream().mapToInt(Delivery::size).reduce(Math.max(1, messageBytes / 4), Math::max);
    }

    private List<Delivery> takeFromBuffer() {
        List<Delivery> taken = new ArrayList<>();
        int most = Math.max(1, Math.min(demand, window.messages() / 2));
        for (long bytes = 0; !buffer.isEmpty() && taken.size() < most && bytes <= window.bytes() / 2; ) {
            bytes += buffer.getFirst().size();
            taken.add(buffer.removeFirst());
        }
        return taken;
    }

    /** Does what falls due with time. */
    private void tend() {
        // A pass through dead letters leaves those that are newer than itself unrenewed.
        if (leases.dropLapsed() && !sifting) {
            throw new TransportException(
                    Fault.UNAVAILABLE,
                    "Leases on %s were not renewed in time, so others may have its messages. If this process pauses that long, raise %s."
                            .formatted(line.subscription(), Leases.OPTION));
        }
        if (!buffer.isEmpty() && bufferRenewal.hasPassed()) {
            bufferRenewal = Deadline.after(lease().dividedBy(10));
            leases.renew(buffer);
        }
        if (nextWatch.hasPassed() && leases.isEmpty()) {
            nextWatch = Deadline.after(watchInterval);
            mailbox.expect(isOrphan.get(), orphan -> {
                if (orphan && leases.isEmpty()) {
                    throw new TransportException(
                            Fault.MISSING, "The topic of " + line.subscription() + " was deleted.");
                }
            });
        }
    }

    @Override
    public void wake() {
        mailbox.post(() -> woken = true);
    }

    @Override
    public void ack(List<Delivery> done) {
        acks.add(leases.release(done));
    }

    @Override
    public void flush() {
        Calls.await(acks.drained());
    }

    @Override
    public boolean isAttached() {
        return !over && pulls.isInTouch() && leases.areTrusted();
    }

    @Override
    public boolean isShared() {
        return shared;
    }

    @Override
    public void demand(int messages) {
        demand = messages;
    }

    @Override
    public Duration lease() {
        return leases.length();
    }

    @Override
    public void renew(List<Delivery> held) {
        leases.renew(held);
    }

    @Override
    public void close() {
        over = true;
        try {
            Deadline deadline = Deadline.after(CLOSING);
            pulls.stop(shared ? deadline.share(50) : deadline.share(0));
            if (shared) {
                leases.handBack(ordered ? ORDERED_HAND_BACK : Duration.ZERO, deadline);
            }
        } finally {
            onClose.run();
        }
    }
}

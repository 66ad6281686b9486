package dev.waybill.pubsub;

import com.google.pubsub.v1.ReceivedMessage;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The messages that one receiver has pulled and not acknowledged, and until when each is surely its own. Pub/Sub says
 * nothing when a lease ends, so that is worked out from the renewals that it has confirmed. Confined to the receiver's
 * thread, except for {@link #areTrusted}.
 */
final class Leases {
    static final String OPTION = "ackDeadlineSeconds";

    /** No subscription grants less with a pull. */
    static final Duration SHORTEST = Duration.ofSeconds(10);

    static final Duration LONGEST = Duration.ofMinutes(10);

    /** Covers the time that an answer spent on its way here. */
    private static final Duration MARGIN = Duration.ofSeconds(1);

    private final Line line;
    private final Mailbox mailbox;
    private final Duration length;

    /** By Pub/Sub's message id, in the order of arrival. */
    private final Map<String, Lease> held = new LinkedHashMap<>();

    private CompletableFuture<?> lastRenewal = CompletableFuture.completedFuture(true);

    /** No lease ends sooner. */
    private volatile Deadline trusted = Deadline.after(SHORTEST);

    private static final class Lease {
        /** Which of a message's deliveries may settle it. Not the delivery itself, whose body may be let go. */
        private final Object holder;

        private String ackId;
        private long endsAt;

        Lease(Object holder, String ackId, long endsAt) {
            this.holder = holder;
            this.ackId = ackId;
            this.endsAt = endsAt;
        }
    }

    Leases(Line line, Mailbox mailbox, Duration length) {
        this.line = line;
        this.mailbox = mailbox;
        this.length = length;
    }

    /**
     * Takes in a pull's messages, and returns those to hand over.
     *
     * <p>Pub/Sub may send again what is still held. Such a copy only replaces the ack id, unless it has an ordering
     * key. Then it is part of a replay from some earlier point, which must run to its end, and only its acknowledgement
     * may free the key for other receivers.
     */
    List<PubSubDelivery> take(List<ReceivedMessage> messages, long arrivedAt) {
        long endsAt = arrivedAt + SHORTEST.minus(MARGIN).toNanos();
        List<PubSubDelivery> fresh = new ArrayList<>(messages.size());
        List<Lease> taken = new ArrayList<>(messages.size());
        for (ReceivedMessage received : messages) {
            String id = received.getMessage().getMessageId();
            Lease lease = held.get(id);
            if (lease != null && received.getMessage().getOrderingKey().isEmpty()) {
                lease.ackId = received.getAckId();
                lease.endsAt = endsAt;
            } else {
                PubSubDelivery delivery = new PubSubDelivery(received.getMessage());
                lease = new Lease(delivery.token(), received.getAckId(), endsAt);
                held.put(id, lease);
                fresh.add(delivery);
            }
            taken.add(lease);
        }
        if (!taken.isEmpty() && endsAt - trusted.nanoTime() < 0) {
            trusted = new Deadline(endsAt);
        }
        if (length.compareTo(SHORTEST) > 0) {
            extend(taken);
        }
        return fresh;
    }

    void renew(Collection<? extends Delivery> deliveries) {
        extend(deliveries.stream().map(this::find).filter(Objects::nonNull).toList());
    }

    /** Forgets the deliveries, and returns the ids to acknowledge them by. */
    List<String> release(List<Delivery> done) {
        List<String> ackIds = new ArrayList<>(done.size());
        for (Delivery delivery : done) {
            Lease lease = find(delivery);
            if (lease != null) {
                held.remove(((PubSubDelivery) delivery).messageId());
                ackIds.add(lease.ackId);
            }
        }
        return ackIds;
    }

    Duration length() {
        return length;
    }

    boolean isEmpty() {
        return held.isEmpty();
    }

    /** Whether no lease can have ended. Any thread. */
    boolean areTrusted() {
        return !trusted.hasPassed();
    }

    /** Forgets the leases that may have ended, and says whether there were any. Call it every second or so. */
    boolean dropLapsed() {
        if (trusted.nanosLeft() > SHORTEST.toNanos() / 2) {
            return false;
        }
        long now = System.nanoTime();
        if (held.values().removeIf(lease -> lease.endsAt - now <= 0)) {
            return true;
        }
        long left = held.values().stream()
                .mapToLong(lease -> lease.endsAt - now)
                .min()
                .orElse(SHORTEST.toNanos());
        trusted = new Deadline(now + left);
        return false;
    }

    /** Has all that is held delivered again after that delay. It blocks, since a late renewal would undo it. */
    void handBack(Duration delay, Deadline deadline) {
        deadline.share(30).await(lastRenewal);
        deadline.await(line.extend(ackIds(held.values()), delay, deadline));
        held.clear();
    }

    private void extend(List<Lease> leases) {
        if (leases.isEmpty()) {
            return;
        }
        Deadline end = Deadline.after(length.minus(MARGIN));
        lastRenewal = line.extend(ackIds(leases), length, end);
        mailbox.expect(
                lastRenewal,
                confirmed -> leases.stream()
                        .filter(lease -> lease.endsAt - end.nanoTime() < 0)
                        .forEach(lease -> lease.endsAt = end.nanoTime()));
    }

    private @Nullable Lease find(Delivery delivery) {
        PubSubDelivery pulled = (PubSubDelivery) delivery;
        Lease lease = held.get(pulled.messageId());
        return lease != null && lease.holder == pulled.token() ? lease : null;
    }

    private static List<String> ackIds(Collection<Lease> leases) {
        return leases.stream().map(lease -> lease.ackId).toList();
    }
}

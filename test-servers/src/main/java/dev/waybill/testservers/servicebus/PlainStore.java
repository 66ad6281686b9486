package dev.waybill.testservers.servicebus;

import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;

/** A store without sessions: consumers take turns, and each message has its own lock. */
final class PlainStore extends Store {
    private final TreeMap<Long, Stored> available = new TreeMap<>();
    private final Set<Consumer> hungry = new LinkedHashSet<>();

    PlainStore(Mailbox mailbox) {
        super(mailbox);
    }

    @Override
    void offer(Stored message) {
        available.put(message.sequence, message);
        dispatchSoon();
    }

    @Override
    void demand(Consumer consumer) {
        hungry.add(consumer);
    }

    @Override
    void dispatch() {
        while (!available.isEmpty() && !hungry.isEmpty()) {
            Consumer consumer = hungry.iterator().next();
            hungry.remove(consumer);
            if (consumer.hasCredit()) {
                Stored message = available.pollFirstEntry().getValue();
                if (hasExpired(message)) {
                    expire(message);
                } else {
                    deliver(message, consumer);
                }
                hungry.add(consumer);
            }
        }
    }

    @Override
    void detach(Consumer consumer) {
        hungry.remove(consumer);
    }

    @Override
    Instant hold(UUID token, Lock lock) {
        if (lock.expiry != null) {
            lock.expiry.cancel();
        }
        long duration = mailbox.description.lockDuration;
        lock.expiry = timeline.after(duration, () -> settle(token, Settlement.of(Settlement.Kind.ABANDON, null)));
        return Instant.now().plusMillis(duration);
    }

    Instant renew(UUID token) {
        return hold(token, lock(token));
    }

    @Override
    Refusal lockLost() {
        return Refusal.Reason.MESSAGE_LOCK_LOST.because(
                "The lock is invalid: it has expired, or the message has been settled.");
    }
}

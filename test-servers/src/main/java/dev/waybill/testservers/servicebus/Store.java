package dev.waybill.testservers.servicebus;

import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The messages of a queue, subscription or dead-letter queue, and the locks on them. Subclasses say who gets which. */
abstract class Store {
    /** A message that is out with a consumer. */
    static final class Lock {
        final Stored message;
        final Consumer holder;
        Timeline.@Nullable Timer expiry;

        Lock(Stored message, Consumer holder) {
            this.message = message;
            this.holder = holder;
        }
    }

    final Mailbox mailbox;
    final Timeline timeline;

    private final TreeMap<Long, Stored> messages = new TreeMap<>();
    private final Map<UUID, Lock> locks = new HashMap<>();
    private long bytes;
    private boolean dispatchIsDue;

    Store(Mailbox mailbox) {
        this.mailbox = mailbox;
        this.timeline = mailbox.timeline;
    }

    /** Makes a message available, in its place by sequence number. */
    abstract void offer(Stored message);

    /** Gives available messages to consumers with credit. */
    abstract void dispatch();

    /** Notes that the consumer has new credit. */
    abstract void demand(Consumer consumer);

    /** Forgets a consumer whose link has closed. */
    abstract void detach(Consumer consumer);

    /** Starts the life of a new lock, and tells when it ends. */
    abstract Instant hold(UUID token, Lock lock);

    /** The error for a lock that is not held. */
    abstract Refusal lockLost();

    final int size() {
        return messages.size();
    }

    final long bytes() {
        return bytes;
    }

    final int locked() {
        return locks.size();
    }

    final Collection<Stored> from(long sequence) {
        return messages.tailMap(sequence).values();
    }

    final void add(Stored message) {
        messages.put(message.sequence, message);
        bytes += message.content.size();
        offer(message);
    }

    final Lock lock(UUID token) {
        Lock lock = locks.get(token);
        if (lock == null) {
            throw lockLost();
        }
        return lock;
    }

    final void settle(UUID token, Settlement settlement) {
        Lock lock = lock(token);
        Stored message = lock.message;
        if (settlement.kind() == Settlement.Kind.DEAD_LETTER && isDeadLetterQueue()) {
            throw Refusal.Reason.NOT_ALLOWED.because("A message in a dead-letter queue cannot be dead-lettered.");
        }
        Content changed = message.content.with(settlement.changes(), true);
        bytes += changed.size() - message.content.size();
        message.content = changed;
        locks.remove(token);
        if (lock.expiry != null) {
            lock.expiry.cancel();
        }
        switch (settlement.kind()) {
            case COMPLETE -> remove(message);
            case RELEASE -> offer(message);
            case ABANDON -> fail(message);
            case DEAD_LETTER -> {
                remove(message);
                mailbox.deadLetters.add(message);
            }
        }
    }

    /** Ends the locks of the chosen consumers, by abandoning or releasing their messages. */
    final void unlock(Predicate<Consumer> holders, Settlement.Kind how) {
        locks.entrySet().stream()
                .filter(entry -> holders.test(entry.getValue().holder))
                .map(Map.Entry::getKey)
                .toList()
                .forEach(token -> settle(token, Settlement.of(how, null)));
    }

    /** Dispatches once the work at hand is done, so that messages that come back together go out in order. */
    final void dispatchSoon() {
        if (!dispatchIsDue) {
            dispatchIsDue = true;
            timeline.after(0, () -> {
                dispatchIsDue = false;
                dispatch();
            });
        }
    }

    final void deliver(Stored message, Consumer consumer) {
        mailbox.touch();
        // Tokens need only differ, and a secure generator would show in a benchmark.
        UUID token = new UUID(
                ThreadLocalRandom.current().nextLong(),
                ThreadLocalRandom.current().nextLong());
        if (consumer.takesLocks()) {
            Lock lock = new Lock(message, consumer);
            locks.put(token, lock);
            consumer.deliver(token, message.encode(hold(token, lock)));
        } else {
            remove(message);
            consumer.deliver(token, message.encode(null));
        }
    }

    final boolean hasExpired(Stored message) {
        return message.expires <= timeline.now() && !isDeadLetterQueue();
    }

    final void expire(Stored message) {
        remove(message);
        if (mailbox.description.deadLettersExpired) {
            mailbox.deadLetter(message, "TTLExpiredException", "The message expired.");
        }
    }

    private void fail(Stored message) {
        long limit = mailbox.description.maxDeliveries;
        if (++message.failures < limit || isDeadLetterQueue()) {
            offer(message);
        } else {
            remove(message);
            mailbox.deadLetter(message, "MaxDeliveryCountExceeded", "The message was delivered " + limit + " times.");
        }
    }

    private void remove(Stored message) {
        messages.remove(message.sequence);
        bytes -= message.content.size();
    }

    private boolean isDeadLetterQueue() {
        return this == mailbox.deadLetters;
    }
}

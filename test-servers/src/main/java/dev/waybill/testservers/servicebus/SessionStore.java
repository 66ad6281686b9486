package dev.waybill.testservers.servicebus;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.qpid.proton.amqp.Binary;
import org.jspecify.annotations.Nullable;

/** A store with sessions: one consumer holds each, and its lock covers the session's messages. */
final class SessionStore extends Store {
    /** A consumer's lock on a session. */
    private static final class Lease {
        final String sessionId;
        final Consumer holder;
        Instant until = Instant.EPOCH;
        Timeline.@Nullable Timer expiry;

        Lease(String sessionId, Consumer holder) {
            this.sessionId = sessionId;
            this.holder = holder;
        }
    }

    /** The available messages of each session that has some. */
    private final Map<String, TreeMap<Long, Stored>> available = new HashMap<>();
    /** The sessions with messages and no holder, longest waiting first. */
    private final Set<String> unclaimed = new LinkedHashSet<>();

    private final Map<Consumer, Timeline.Timer> waiting = new LinkedHashMap<>();
    private final Map<String, Lease> bySession = new HashMap<>();
    private final Map<Consumer, Lease> byHolder = new HashMap<>();
    private final Set<Lease> toFeed = new LinkedHashSet<>();
    private final Map<String, Binary> states = new HashMap<>();

    SessionStore(Mailbox mailbox) {
        super(mailbox);
    }

    /** Locks a session by name, whether or not it has messages. */
    void accept(Consumer consumer, String sessionId) {
        Content.checkId("session id", sessionId);
        if (bySession.containsKey(sessionId)) {
            throw Refusal.Reason.SESSION_HELD.because("The session '" + sessionId + "' is locked by another receiver.");
        }
        Lease lease = new Lease(sessionId, consumer);
        unclaimed.remove(sessionId);
        bySession.put(sessionId, lease);
        byHolder.put(consumer, lease);
        consumer.admit(sessionId, extend(lease));
    }

    /** Locks the next session that has messages and no holder. The attach stays unanswered until there is one. */
    void acceptNext(Consumer consumer, long timeout) {
        waiting.put(
                consumer,
                timeline.after(
                        timeout,
                        () -> consumer.evict(Refusal.Reason.TIMEOUT.because(
                                "No session became available within " + timeout + " ms."))));
        dispatchSoon();
    }

    Instant renew(String sessionId, Object connection) {
        return extend(leaseOf(sessionId, connection));
    }

    @Nullable
    Binary state(String sessionId, Object connection) {
        return states.get(leaseOf(sessionId, connection).sessionId);
    }

    void setState(String sessionId, Object connection, @Nullable Binary state) {
        states.compute(leaseOf(sessionId, connection).sessionId, (id, old) -> state);
    }

    List<String> lockedSessions() {
        return bySession.keySet().stream().sorted().toList();
    }

    @Override
    void offer(Stored message) {
        String sessionId = requireNonNull(message.content.sessionId());
        available.computeIfAbsent(sessionId, id -> new TreeMap<>()).put(message.sequence, message);
        Lease lease = bySession.get(sessionId);
        if (lease == null) {
            unclaimed.add(sessionId);
        } else {
            toFeed.add(lease);
        }
        dispatchSoon();
    }

    @Override
    void demand(Consumer consumer) {
        Lease lease = byHolder.get(consumer);
        if (lease != null) {
            toFeed.add(lease);
        }
    }

    @Override
    void dispatch() {
        while (!waiting.isEmpty() && !unclaimed.isEmpty()) {
            Consumer consumer = waiting.keySet().iterator().next();
            stopWaiting(consumer);
            accept(consumer, unclaimed.iterator().next());
            demand(consumer);
        }
        toFeed.forEach(this::feed);
        toFeed.clear();
    }

    private void feed(Lease lease) {
        TreeMap<Long, Stored> messages = available.get(lease.sessionId);
        while (messages != null && lease.holder.hasCredit()) {
            if (hasExpired(messages.firstEntry().getValue())) {
                // One expired message takes the rest of its session with it.
                messages.values().forEach(this::expire);
                messages.clear();
            } else {
                deliver(messages.pollFirstEntry().getValue(), lease.holder);
            }
            if (messages.isEmpty()) {
                available.remove(lease.sessionId);
                return;
            }
        }
    }

    @Override
    void detach(Consumer consumer) {
        stopWaiting(consumer);
        Lease lease = byHolder.remove(consumer);
        if (lease == null) {
            return;
        }
        requireNonNull(lease.expiry).cancel();
        bySession.remove(lease.sessionId);
        toFeed.remove(lease);
        unlock(consumer::equals, Settlement.Kind.RELEASE);
        if (available.containsKey(lease.sessionId)) {
            unclaimed.add(lease.sessionId);
            dispatchSoon();
        }
    }

    @Override
    Instant hold(UUID token, Lock lock) {
        return requireNonNull(byHolder.get(lock.holder)).until;
    }

    @Override
    Refusal lockLost() {
        return Refusal.Reason.SESSION_LOCK_LOST.because("The session's lock has been lost. Accept the session again.");
    }

    private void stopWaiting(Consumer consumer) {
        Timeline.Timer timeout = waiting.remove(consumer);
        if (timeout != null) {
            timeout.cancel();
        }
    }

    private Lease leaseOf(String sessionId, Object connection) {
        Lease lease = bySession.get(sessionId);
        if (lease == null || !lease.holder.connection().equals(connection)) {
            throw lockLost();
        }
        return lease;
    }

    private Instant extend(Lease lease) {
        if (lease.expiry != null) {
            lease.expiry.cancel();
        }
        long duration = mailbox.description.lockDuration;
        lease.expiry = timeline.after(duration, () -> {
            unlock(lease.holder::equals, Settlement.Kind.ABANDON);
            lease.holder.evict(lockLost());
        });
        lease.until = Instant.now().plusMillis(duration);
        return lease.until;
    }
}

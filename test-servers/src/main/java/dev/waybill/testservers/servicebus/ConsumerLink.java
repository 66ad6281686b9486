package dev.waybill.testservers.servicebus;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.messaging.Accepted;
import org.apache.qpid.proton.amqp.messaging.Modified;
import org.apache.qpid.proton.amqp.messaging.Rejected;
import org.apache.qpid.proton.amqp.messaging.Released;
import org.apache.qpid.proton.amqp.messaging.Source;
import org.apache.qpid.proton.amqp.transport.DeliveryState;
import org.apache.qpid.proton.amqp.transport.SenderSettleMode;
import org.apache.qpid.proton.engine.Delivery;
import org.apache.qpid.proton.engine.EndpointState;
import org.apache.qpid.proton.engine.Sender;
import org.jspecify.annotations.Nullable;

/** A link on which a client receives messages and settles them. */
final class ConsumerLink extends ServerLink implements Consumer {
    private static final Symbol SESSION_FILTER = Symbol.valueOf("com.microsoft:session-filter");
    private static final Symbol LOCKED_UNTIL = Symbol.valueOf("com.microsoft:locked-until-utc");
    private static final Symbol TIMEOUT = Symbol.valueOf("com.microsoft:timeout");
    private static final Symbol DEAD_LETTER = Symbol.valueOf("com.microsoft:dead-letter");
    private static final long LONGEST_SESSION_WAIT = 60_000;
    private static final long DOT_NET_TICKS_AT_EPOCH = 621_355_968_000_000_000L;

    private final Sender sender;
    private @Nullable Store store;

    ConsumerLink(AmqpConnection connection, Sender sender) {
        super(connection, sender);
        this.sender = sender;
    }

    @Override
    void attach() {
        namespace.faults.admit(Operation.ATTACH_RECEIVER);
        connection.require(Right.LISTEN, address);
        Store source = namespace.source(address);
        Map<?, ?> filter = ((Source) sender.getRemoteSource()).getFilter();
        boolean wantsSession = filter != null && filter.containsKey(SESSION_FILTER);
        if (wantsSession != (source instanceof SessionStore)) {
            throw Refusal.Reason.NOT_ALLOWED.because("'" + address
                    + (wantsSession
                            ? "' has no sessions, so it cannot have a session receiver."
                            : "' requires sessions, so it cannot have a receiver without one."));
        }
        store = source;
        source.mailbox.links.add(this);
        connection.receivesFrom(source.mailbox);
        if (!(source instanceof SessionStore sessions)) {
            admit(null, null);
        } else if (filter != null && filter.get(SESSION_FILTER) instanceof String sessionId) {
            sessions.accept(this, sessionId);
        } else {
            source.mailbox.touch();
            sessions.acceptNext(this, sessionWait());
        }
    }

    private long sessionWait() {
        Map<Symbol, Object> properties = sender.getRemoteProperties();
        return properties != null && properties.get(TIMEOUT) instanceof Number millis
                ? Math.min(millis.longValue(), LONGEST_SESSION_WAIT)
                : LONGEST_SESSION_WAIT;
    }

    @Override
    public void admit(@Nullable String sessionId, @Nullable Instant lockedUntil) {
        if (sessionId != null && lockedUntil != null) {
            ((Source) sender.getRemoteSource()).setFilter(Map.of(SESSION_FILTER, sessionId));
            sender.setProperties(Map.of(LOCKED_UNTIL, DOT_NET_TICKS_AT_EPOCH + lockedUntil.toEpochMilli() * 10_000));
        }
        open();
    }

    @Override
    public Object connection() {
        return connection;
    }

    @Override
    public boolean takesLocks() {
        return sender.getRemoteSenderSettleMode() != SenderSettleMode.SETTLED;
    }

    @Override
    public boolean hasCredit() {
        return isOpen() && sender.getCredit() > 0;
    }

    @Override
    public boolean isWaiting() {
        return !isOpen() || hasCredit();
    }

    @Override
    public void deliver(UUID lockToken, byte[] message) {
        Delivery delivery = sender.delivery(dotNetBytes(lockToken));
        delivery.setContext(lockToken);
        sender.send(message, 0, message.length);
        sender.advance();
        if (!takesLocks()) {
            delivery.settle();
        }
        connection.flushSoon();
    }

    @Override
    void onFlow() {
        if (store == null || sender.getLocalState() == EndpointState.CLOSED) {
            return;
        }
        store.mailbox.touch();
        store.demand(this);
        if (!sender.getDrain()) {
            store.dispatchSoon();
            return;
        }
        store.dispatch();
        if (isOpen() && sender.getQueued() == 0) {
            sender.drained();
            connection.flushSoon();
        } else {
            // Proton would give up the credit that its unwritten transfers still need.
            namespace.timeline.after(1, this::onFlow);
        }
    }

    @Override
    void onDelivery(Delivery delivery) {
        DeliveryState outcome = delivery.getRemoteState();
        if (store == null || outcome == null || delivery.isSettled()) {
            return;
        }
        try {
            namespace.faults.admit(Operation.SETTLE);
        } catch (Refusal injected) {
            // It stays unsettled, because the SDK tries again on the same delivery.
            delivery.disposition(rejected(injected));
            return;
        }
        try {
            store.settle((UUID) delivery.getContext(), settlement(outcome));
            delivery.disposition(outcome);
        } catch (Refusal refusal) {
            delivery.disposition(rejected(refusal));
        }
        delivery.settle();
    }

    @Override
    void onClose() {
        if (store != null) {
            if (sender.getCredit() > 0) {
                store.mailbox.touch();
            }
            store.mailbox.links.remove(this);
            store.detach(this);
        }
    }

    private static Settlement settlement(DeliveryState outcome) {
        if (outcome instanceof Accepted) {
            return Settlement.of(Settlement.Kind.COMPLETE, null);
        }
        if (outcome instanceof Released) {
            return Settlement.of(Settlement.Kind.RELEASE, null);
        }
        if (outcome instanceof Modified modified && !Boolean.TRUE.equals(modified.getUndeliverableHere())) {
            return Settlement.of(Settlement.Kind.ABANDON, modified.getMessageAnnotations());
        }
        if (outcome instanceof Rejected rejected
                && rejected.getError() != null
                && DEAD_LETTER.equals(rejected.getError().getCondition())) {
            return Settlement.of(
                    Settlement.Kind.DEAD_LETTER, rejected.getError().getInfo());
        }
        throw Refusal.notModelled("deferral, transactions or the outcome " + outcome);
    }

    /** A delivery tag is the lock token as a .NET GUID, whose first three fields are little-endian. */
    private static byte[] dotNetBytes(UUID token) {
        long high = token.getMostSignificantBits();
        return ByteBuffer.allocate(16)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt((int) (high >>> 32))
                .putShort((short) (high >>> 16))
                .putShort((short) high)
                .order(ByteOrder.BIG_ENDIAN)
                .putLong(token.getLeastSignificantBits())
                .array();
    }
}

package dev.waybill.testservers.servicebus;

import org.apache.qpid.proton.amqp.UnsignedLong;
import org.apache.qpid.proton.amqp.messaging.Rejected;
import org.apache.qpid.proton.amqp.messaging.Source;
import org.apache.qpid.proton.amqp.messaging.Target;
import org.apache.qpid.proton.engine.Delivery;
import org.apache.qpid.proton.engine.EndpointState;
import org.apache.qpid.proton.engine.Link;
import org.apache.qpid.proton.engine.Sender;
import org.apache.qpid.proton.engine.Session;

/** The server's end of a link: how it is answered, refused and closed. */
abstract class ServerLink implements Attachment {
    final AmqpConnection connection;
    final Namespace namespace;
    /** The path of the entity or node at this end. */
    final String address;

    private final Link link;

    ServerLink(AmqpConnection connection, Link link) {
        this.connection = connection;
        this.namespace = connection.namespace;
        this.link = link;
        this.address = addressOf(link);
    }

    static String addressOf(Link link) {
        Object terminus = link instanceof Sender ? link.getRemoteSource() : link.getRemoteTarget();
        String address = terminus instanceof Source source
                ? source.getAddress()
                : terminus instanceof Target target ? target.getAddress() : null;
        return address == null ? "" : Names.pathOf(address);
    }

    /** Answers the client's attach, now or later, or throws a refusal. */
    abstract void attach();

    void onFlow() {}

    void onDelivery(Delivery delivery) {}

    /** Lets go of what the link holds. Called once. */
    void onClose() {}

    final boolean belongsTo(Session session) {
        return link.getSession().equals(session);
    }

    final boolean isOpen() {
        return link.getLocalState() == EndpointState.ACTIVE;
    }

    /** Accepts the attach on the client's terms. */
    final void open() {
        link.setSource(link.getRemoteSource());
        link.setTarget(link.getRemoteTarget());
        link.setSenderSettleMode(link.getRemoteSenderSettleMode());
        link.setReceiverSettleMode(link.getRemoteReceiverSettleMode());
        link.setMaxMessageSize(UnsignedLong.valueOf(Content.MAX_BYTES));
        link.open();
        connection.flushSoon();
    }

    @Override
    public final void evict(Refusal why) {
        link.setCondition(why.error());
        close();
    }

    final void close() {
        if (link.getContext() == null) {
            return;
        }
        link.setContext(null);
        if (link.getLocalState() == EndpointState.UNINITIALIZED) {
            // AMQP refuses a link by attaching with no terminus, and then detaching.
            link.open();
        }
        link.close();
        connection.forget(this);
        connection.flushSoon();
        onClose();
    }

    static Rejected rejected(Refusal refusal) {
        Rejected rejected = new Rejected();
        rejected.setError(refusal.error());
        return rejected;
    }
}

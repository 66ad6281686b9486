package dev.waybill.testservers.servicebus;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.qpid.proton.amqp.messaging.Target;
import org.apache.qpid.proton.engine.Delivery;
import org.apache.qpid.proton.engine.Sender;

/** The link on which a client hears from {@code $cbs} or a management node. */
final class ReplyLink extends ServerLink {
    private final Sender sender;
    private long replies;

    ReplyLink(AmqpConnection connection, Sender sender) {
        super(connection, sender);
        this.sender = sender;
    }

    @Override
    void attach() {
        RequestLink.checkNode(connection, address);
        open();
    }

    boolean leadsTo(String replyTo) {
        return sender.getRemoteTarget() instanceof Target target && replyTo.equals(target.getAddress());
    }

    void send(byte[] reply) {
        Delivery delivery = sender.delivery(Long.toString(++replies).getBytes(UTF_8));
        sender.send(reply, 0, reply.length);
        sender.advance();
        delivery.settle();
    }
}

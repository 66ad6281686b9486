package dev.waybill.testservers.servicebus;

import org.apache.qpid.proton.amqp.messaging.Accepted;
import org.apache.qpid.proton.engine.Delivery;
import org.apache.qpid.proton.engine.Receiver;

/** A link that the client sends on: it gathers each transfer, answers it, and keeps the credit up. */
abstract class InboundLink extends ServerLink {
    private static final int CREDIT = 1000;

    private final Receiver receiver;

    InboundLink(AmqpConnection connection, Receiver receiver) {
        super(connection, receiver);
        this.receiver = receiver;
    }

    /** Takes a transfer, or throws a refusal. */
    abstract void take(byte[] transfer, int format);

    final void openWithCredit() {
        open();
        receiver.flow(CREDIT);
    }

    @Override
    final void onDelivery(Delivery delivery) {
        if (!delivery.isReadable() || (delivery.isPartial() && !delivery.isAborted())) {
            return;
        }
        byte[] transfer = new byte[delivery.available()];
        receiver.recv(transfer, 0, transfer.length);
        receiver.advance();
        if (!delivery.isAborted()) {
            try {
                take(transfer, delivery.getMessageFormat());
                delivery.disposition(Accepted.getInstance());
            } catch (Refusal refusal) {
                delivery.disposition(rejected(refusal));
            }
        }
        delivery.settle();
        if (receiver.getCredit() <= CREDIT / 2) {
            receiver.flow(CREDIT - receiver.getCredit());
        }
    }
}

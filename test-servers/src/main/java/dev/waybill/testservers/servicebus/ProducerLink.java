package dev.waybill.testservers.servicebus;

import static java.util.Objects.requireNonNull;

import org.apache.qpid.proton.engine.Receiver;
import org.jspecify.annotations.Nullable;

/** A link on which a client sends messages to a queue or topic. */
final class ProducerLink extends InboundLink {
    private @Nullable Entity entity;

    ProducerLink(AmqpConnection connection, Receiver receiver) {
        super(connection, receiver);
    }

    @Override
    void attach() {
        namespace.faults.admit(Operation.ATTACH_SENDER);
        if (address.isEmpty()) {
            throw Refusal.notModelled("transactions, or other links without an address");
        }
        connection.require(Right.SEND, address);
        entity = namespace.destination(address);
        entity.links.add(this);
        openWithCredit();
    }

    @Override
    void take(byte[] transfer, int format) {
        namespace.faults.admit(Operation.SEND);
        requireNonNull(entity).intake.accept(Content.allOf(transfer, format));
    }

    @Override
    void onClose() {
        if (entity != null) {
            entity.links.remove(this);
        }
    }
}

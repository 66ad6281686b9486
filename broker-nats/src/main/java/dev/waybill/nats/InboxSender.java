package dev.waybill.nats;

import dev.waybill.spi.Parcel;
import dev.waybill.spi.Sender;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;

/** Sends replies over core NATS, which neither stores nor confirms them. */
record InboxSender(Links links, String subject) implements Sender {
    @Override
    public void send(Parcel parcel) {
        try {
            Link link = links.up();
            MessageFormat.Native message = MessageFormat.write(parcel, link.maxPayload());
            link.publish(subject, null, message.headers(), message.body());
        } catch (TransportException e) {
            parcel.failed(e);
            return;
        } catch (IllegalArgumentException e) {
            parcel.failed(new TransportException(Fault.REFUSED, "The NATS client refused it: " + Faults.words(e), e));
            return;
        }
        parcel.stored(null);
    }

    @Override
    public void close() {}
}

package dev.waybill.nats;

import dev.waybill.spi.Delivery;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.TransportException;
import io.nats.client.Message;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Listens for replies on a core subject, which leaves nothing on the server. */
final class InboxReceiver extends PollingReceiver {
    private final String subject;
    private final Queue<Message> arrived = new ConcurrentLinkedQueue<>();
    private Runnable unsubscribe = () -> {};
    private boolean assigned;

    InboxReceiver(Links links, String subject, Ownership ownership) {
        super(links, ownership);
        this.subject = subject;
    }

    @Override
    void step(Set<Integer> paused, List<Delivery> out) {
        if (!assigned) {
            assigned = true;
            ownership.assigned(Set.of(0));
        }
        if (!isAttached() && links.current().isUp()) {
            listen(links.current());
        }
        for (Message reply; paused.isEmpty() && (reply = arrived.poll()) != null; ) {
            byte[] headers = reply.hasHeaders() ? reply.getHeaders().getSerialized() : new byte[0];
            out.add(NatsDelivery.unacknowledged(
                    MessageFormat.read(headers, headers.length, reply.getData()), null, System.currentTimeMillis()));
        }
    }

    @Override
    public void ack(List<Delivery> done) {}

    @Override
    public void flush() {}

    @Override
    public void close() {
        attach(null);
        unsubscribe.run();
    }

    private void listen(Link link) {
        unsubscribe.run();
        unsubscribe = link.subscribe(subject, reply -> {
            arrived.add(reply);
            ring();
        });
        try {
            Faults.await(links.api(link).account()); // The answer shows that the server has read the subscription.
            link.checkSubscription(subject);
            attach(link);
        } catch (TransportException e) {
            Faults.unlessPassing(e);
        }
    }
}

package dev.waybill.servicebus;

import com.azure.messaging.servicebus.ServiceBusReceivedMessage;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.ReceiverSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A broadcast or a reply inbox, on an entity of its own. Nobody else could have its messages, so they are settled as
 * they come, and need no renewal. It does take locks, so that a dropped connection loses nothing that was on the wire.
 */
final class PrivateReceiver extends PollingReceiver {
    /** The service deletes the entity when it has been idle for five minutes, as it is during a pause. */
    private static final Duration KEEP_ALIVE = Duration.ofMinutes(1);

    private final Entities entities;
    private final Ownership ownership;
    private final Pulse pulse;
    private final Feed feed;
    private final List<Delivery> ready = new ArrayList<>();

    /** The highest sequence number of each partition. */
    private final Map<Integer, Long> newest = new HashMap<>();

    private Deadline keepAlive = Deadline.after(KEEP_ALIVE);
    private boolean assigned;

    PrivateReceiver(Namespace namespace, Entities entities, ReceiverSpec spec, Ownership ownership, Pulse pulse) {
        super(namespace, entities.createPrivate(spec.topic()), spec.window(), Duration.ZERO);
        this.entities = entities;
        this.ownership = ownership;
        this.pulse = pulse;
        this.feed = new Feed(
                        namespace.receiver(source), source, signal, spec.topic().keyed())
                .open();
        pulse.add(signal);
    }

    @Override
    void attach() {
        namespace.await(Faults.Action.listen(source), Pulse.beat(feed.client()));
    }

    @Override
    void tend() {
        if (keepAlive.hasPassed() || pulse.takeTurn()) {
            keepAlive = Deadline.after(KEEP_ALIVE);
            pulse.check(feed, signal);
        }
    }

    @Override
    void collect(Set<Integer> paused, List<Delivery> into) {
        if (!assigned) {
            assigned = true;
            ownership.assigned(Set.of(0));
        }
        List<Delivery> arrived = new ArrayList<>();
        if (feed.take(Integer.MAX_VALUE, 0, 0, arrived) > 0) {
            settlements.completeInAnyOrder(arrived);
            keepInOrder(arrived);
        }
        if (paused.isEmpty()) {
            into.addAll(ready);
            ready.clear();
            feed.ask(Math.min(Math.max(1, window.messages() / 4), MOST_UNSETTLED - feed.held()), window.bytes() / 4);
        }
    }

    /** A message whose transfer or completion was lost comes back when its lock ends, behind its successors. */
    private void keepInOrder(List<Delivery> arrived) {
        int overtaken = 0;
        for (Delivery delivery : arrived) {
            ServiceBusReceivedMessage message = ((Received) delivery).message();
            int partition = MessageFormat.partition(message.getSessionId());
            long last = newest.getOrDefault(partition, -1L);
            if (partition < 0) {
                ready.add(delivery);
            } else if (message.getSequenceNumber() > last) {
                newest.put(partition, message.getSequenceNumber());
                ready.add(delivery);
            } else if (message.getSequenceNumber() < last) {
                overtaken++;
            }
        }
        if (overtaken > 0) {
            ownership.trimmed(overtaken
                    + " messages came back behind later ones and were skipped. They may not have been handled before.");
        }
    }

    @Override
    public void ack(List<Delivery> done) {}

    @Override
    public void close() {
        pulse.remove(signal);
        Deadline.after(Namespace.CLOSING)
                .await(Namespace.start(feed.detach()
                        .doFinally(end -> namespace.release(feed.client()))
                        .then(entities.delete(source))));
    }
}

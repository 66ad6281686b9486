package dev.waybill.servicebus;

import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.ReceiverSpec;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** A group on an unkeyed topic, whose instances compete for one subscription and for its native dead letters. */
final class SharedReceiver extends PollingReceiver {
    /** How many native dead letters to take at a time. */
    static final int SALVAGE = 8;

    private final Ownership ownership;
    private final Pulse pulse;
    private final SharedFeed messages;
    private final SharedFeed deadLetters;
    private boolean assigned;
    private int demand = 1;

    SharedReceiver(
            Namespace namespace, Source source, ReceiverSpec spec, Duration lock, Ownership ownership, Pulse pulse) {
        super(namespace, source, spec.window(), lock);
        this.ownership = ownership;
        this.pulse = pulse;
        this.messages = new SharedFeed(namespace, source, signal, false);
        this.deadLetters = new SharedFeed(namespace, source.deadLetterQueue(), signal, false);
        pulse.add(signal);
    }

    /** The SDK does not say when a link is attached, but a refusal of it comes before this answer. */
    @Override
    void attach() {
        namespace.await(Faults.Action.listen(source), Pulse.beat(messages.feed().client()));
    }

    @Override
    void tend() {
        if (pulse.takeTurn()) {
            pulse.check(messages.feed(), signal);
        }
    }

    @Override
    void collect(Set<Integer> paused, List<Delivery> into) {
        if (!assigned) {
            assigned = true;
            ownership.assigned(Set.of(0));
        }
        int wanted = paused.isEmpty() ? demand : 0;
        deadLetters.collect(Math.min(wanted, SALVAGE), window.bytes() / 8, into);
        messages.collect(wanted - into.size(), window.bytes() / 2, into);
    }

    @Override
    public boolean isShared() {
        return true;
    }

    @Override
    public void demand(int most) {
        demand = most;
    }

    @Override
    public void close() {
        pulse.remove(signal);
        Deadline.after(Namespace.CLOSING).await(CompletableFuture.allOf(messages.close(), deadLetters.close()));
    }
}

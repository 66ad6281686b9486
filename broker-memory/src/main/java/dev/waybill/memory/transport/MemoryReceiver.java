package dev.waybill.memory.transport;

import dev.waybill.Window;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.Receiver;
import dev.waybill.spi.ReceiverSpec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;

/** One member of a group. */
final class MemoryReceiver implements Receiver {
    private static final int MOST_FROM_A_PARTITION = 500;
    private static final Duration HANDOVER_PATIENCE = Duration.ofMinutes(5);

    private final Thread thread = Thread.currentThread();
    private final MemoryTopic topic;
    private final Group group;
    private final Ownership ownership;
    private final MemoryServer server;
    private final Window fetch;
    private final Set<Integer> owned = new TreeSet<>();
    private volatile boolean woken;
    private volatile boolean planChanged;

    MemoryReceiver(MemoryServer server, ReceiverSpec spec, Ownership ownership) {
        this.server = server;
        this.topic = server.topic(spec.topic(), false);
        this.ownership = ownership;

        this.fetch = new Window(
                Math.min(MOST_FROM_A_PARTITION, (spec.window().messages() + 3) / 4),
                Math.max(1, spec.window().bytes() / topic.layout().partitions() / 4));
        this.group = topic.group(spec.group(), spec.start());
        synchronized (topic) {
            group.join(this);
        }
    }

    @Override
    public List<Delivery> poll(Set<Integer> paused, Duration maxWait) {
        if (planChanged) {
            followPlan();
        }
        List<Delivery> batch = topic.read(
                group,
                owned.stream().filter(partition -> !paused.contains(partition)).toList(),
                fetch);
        if (batch.isEmpty()) {
            server.surroundings().park(() -> woken, maxWait);
            woken = false; // The next poll looks at everything that a wake could be about.
        }
        return batch;
    }

    private void followPlan() {
        planChanged = false;
        Set<Integer> surplus;
        synchronized (topic) {
            surplus = group.surplus(this);
        }
        if (!surplus.isEmpty()) {
            ownership.revoking(surplus, HANDOVER_PATIENCE);
            owned.removeAll(surplus);
            synchronized (topic) {
                group.release(surplus);
            }
        }
        Set<Integer> claimed;
        synchronized (topic) {
            claimed = group.claim(this);
        }
        if (owned.addAll(claimed)) {
            ownership.assigned(claimed);
        }
    }

    /** Has the next poll look at the group's plan. Any thread. */
    void rebalance() {
        planChanged = true;
        wake();
    }

    @Override
    public void wake() {
        if (!woken) {
            woken = true;
            LockSupport.unpark(thread);
        }
    }

    @Override
    public void ack(List<Delivery> done) {
        topic.acknowledge(group, done);
    }

    @Override
    public void commit(List<Delivery> done, Map<Destination, List<Parcel>> sends) {
        server.storeAll(sends);
        ack(done);
    }

    @Override
    public void flush() {
        // Acknowledgements take effect at once.
    }

    @Override
    public boolean isAttached() {
        return true;
    }

    @Override
    public void close() {
        topic.leave(group, this);
    }
}

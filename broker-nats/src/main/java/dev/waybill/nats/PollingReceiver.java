package dev.waybill.nats;

import dev.waybill.spi.Deadline;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Ownership;
import dev.waybill.spi.Receiver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A receiver whose poll takes steps, and sleeps between them until something arrives. */
abstract class PollingReceiver implements Receiver {
    /** What each step of closing may take. */
    static final Duration CLOSING = Duration.ofSeconds(1);

    final Links links;
    final Ownership ownership;
    private final AtomicBoolean woken = new AtomicBoolean();
    private volatile boolean rung;
    private volatile @Nullable Thread sleeper;
    private volatile @Nullable Link attached;

    PollingReceiver(Links links, Ownership ownership) {
        this.links = links;
        this.ownership = ownership;
    }

    /** Does what is due, and adds what is ready to {@code out}. */
    abstract void step(Set<Integer> paused, List<Delivery> out);

    @Override
    public final List<Delivery> poll(Set<Integer> paused, Duration maxWait) {
        Deadline deadline = Deadline.after(maxWait);
        List<Delivery> out = new ArrayList<>();
        while (true) {
            rung = false;
            step(paused, out);
            if (woken.getAndSet(false)
                    || !out.isEmpty()
                    || deadline.hasPassed()
                    || Thread.currentThread().isInterrupted()) {
                return out;
            }
            sleeper = Thread.currentThread();
            if (!rung) {
                LockSupport.parkNanos(this, deadline.nanosLeft());
            }
            sleeper = null;
        }
    }

    @Override
    public final void wake() {
        woken.set(true);
        ring();
    }

    @Override
    public final boolean isAttached() {
        Link link = attached;
        return link != null && link.isUp();
    }

    /** Has the poll take another step. Any thread. */
    final void ring() {
        if (!rung) {
            rung = true;
            LockSupport.unpark(sleeper);
        }
    }

    /** Makes the receiver attached for as long as that link is up. */
    final void attach(@Nullable Link link) {
        attached = link;
    }
}

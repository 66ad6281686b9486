package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** Holds the threads that reach it until the case opens it. */
final class Gate {
    private final Rig rig;
    private final CountDownLatch open = new CountDownLatch(1);
    private final AtomicInteger arrivals = new AtomicInteger();

    Gate(Rig rig) {
        this.rig = rig;
    }

    void pass() throws InterruptedException {
        arrivals.incrementAndGet();
        open.await();
    }

    /** As {@link #pass}, for a caller that cannot throw, or a handler that ignores interrupts. */
    void passRegardless() {
        arrivals.incrementAndGet();
        while (open.getCount() > 0) {
            try {
                open.await();
            } catch (InterruptedException ignored) {
                // Being deaf to it is the point.
            }
        }
    }

    int arrivals() {
        return arrivals.get();
    }

    void awaitArrivals(int count) {
        rig.eventually(
                () -> assertThat(arrivals()).as("handlers that have started").isGreaterThanOrEqualTo(count));
    }

    void open() {
        open.countDown();
    }
}

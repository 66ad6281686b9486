package dev.waybill.core.runtime;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.waybill.ChainGateTimeoutException;
import dev.waybill.ConfigurationException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * Holds callers back until a behaviour chain is whole.
 *
 * @param <B> the kind of behaviour
 */
public final class Gate<B> {
    private final CountDownLatch opened = new CountDownLatch(1);
    private final Thread builder = Thread.currentThread();
    private final Duration timeout;
    private volatile @Nullable List<B> chain;

    /** A shut gate, made on the thread that will open it. A zero timeout waits for ever. */
    public Gate(Duration timeout) {
        this.timeout = timeout;
    }

    /** Lets everyone through. */
    public void open(List<B> behaviors) {
        chain = List.copyOf(behaviors);
        opened.countDown();
    }

    /** Whether {@link #pass} would return at once. */
    public boolean isOpen() {
        return chain != null;
    }

    /**
     * Blocks until the gate is open, and returns the behaviours.
     *
     * @throws ChainGateTimeoutException if it stays shut
     */
    public List<B> pass() {
        List<B> whole = chain;
        return whole != null ? whole : await();
    }

    private List<B> await() {
        if (Thread.currentThread().equals(builder)) {
            throw new ConfigurationException(
                    "An egress factory cannot send, since the egress chain is not whole yet. Send from a subscriptionFactory, or after build().");
        }
        try {
            if (!opened.await(timeout.isZero() ? Long.MAX_VALUE : timeout.toNanos(), NANOSECONDS)) {
                throw new ChainGateTimeoutException(timeout);
            }
        } catch (InterruptedException e) {
            throw Failures.interrupted("waiting for the builder's factories", e);
        }
        return requireNonNull(chain);
    }
}

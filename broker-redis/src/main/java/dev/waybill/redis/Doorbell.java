package dev.waybill.redis;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.waybill.redis.ReplyOutput.Allowance;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Waits until streams have something new. It blocks on a plain XREAD, which takes nothing from a group, so a wait can
 * be abandoned at any time. Confined to the receiver's thread, except for {@link #wake()}.
 */
final class Doorbell {
    private static final int BLOCK_MILLIS = 2_000;

    /** How often to look at a stream that the XREAD under way does not cover. */
    private static final long UNCOVERED_NANOS = Duration.ofMillis(25).toNanos();

    /** How often to look without a link. A delayed or retried message may wait for that twice. */
    private static final long UNLINKED_NANOS = Duration.ofMillis(500).toNanos();

    private final @Nullable Link link;
    private final Semaphore signals = new Semaphore(0);
    private volatile boolean woken;
    private @Nullable CompletableFuture<Reply> ring;
    private Set<Lane> covered = Set.of();

    /** A bell with a link of its own, or with none, which has its receiver look after each wait. */
    Doorbell(@Nullable Link link) {
        this.link = link;
    }

    /**
     * Returns whether the lanes are worth reading now.
     *
     * @throws dev.waybill.spi.TransportException if the link has failed
     */
    boolean await(List<Lane> lanes, long nanos) {
        if (link != null && ring == null && !lanes.isEmpty()) {
            arm(link, lanes);
        }
        boolean blind = !lanes.isEmpty() && (ring == null || !covered.containsAll(lanes));
        park(blind ? Math.min(nanos, link == null ? UNLINKED_NANOS : UNCOVERED_NANOS) : nanos);
        if (!hasRung()) {
            return blind;
        }
        CompletableFuture<Reply> rung = requireNonNull(ring);
        ring = null;
        Nodes.await("wait for messages", rung, Duration.ZERO);
        return !lanes.isEmpty();
    }

    private void arm(Link own, List<Lane> lanes) {
        covered = Set.copyOf(lanes);
        ring = own.call(
                ReplyOutput.ofRead(new Allowance(0)),
                CommandType.XREAD,
                List.of("COUNT", 1, "BLOCK", BLOCK_MILLIS, "STREAMS"),
                lanes.stream().map(lane -> lane.stream).toList(),
                lanes.stream().map(lane -> lane.seen).toList());
        var unused = ring.whenComplete((reply, failure) -> signals.release());
    }

    private boolean hasRung() {
        return ring != null && ring.isDone();
    }

    private void park(long nanos) {
        signals.drainPermits();
        try {
            if (!woken && !hasRung()) {
                var unused = signals.tryAcquire(nanos, NANOSECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        woken = false;
    }

    /** Ends the current wait, or the next. Any thread. */
    void wake() {
        woken = true;
        signals.release();
    }

    boolean isWorking() {
        return link == null || link.isOpen();
    }

    void close() {
        if (link != null) {
            link.close();
        }
    }
}

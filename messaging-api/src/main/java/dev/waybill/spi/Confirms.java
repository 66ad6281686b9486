package dev.waybill.spi;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.waybill.Position;
import dev.waybill.spi.TransportException.Fault;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The parcels that one {@link Sender} has on the wire, for a client that pipelines them and has no rule of its own for
 * failures. Thread-safe.
 *
 * <p>It reports each exactly once, in the order sent. What is on the wire cannot be called back, so a parcel behind a
 * failed one of its key is reported as failed with an unknown outcome. When the oldest has waited for the send timeout,
 * all fail and the sender is broken.
 */
public final class Confirms {
    private final Duration timeout;
    private final Deque<Ticket> unreported = new ArrayDeque<>();

    /** For each key that has failed, the last ticket that was issued before the failure was reported. */
    private final Map<ByteBuffer, Long> failedKeys = new HashMap<>();

    private long issued;
    private boolean watched;
    private volatile @Nullable TransportException broken;

    /** Confirms that may take this long. */
    public Confirms(Duration timeout) {
        this.timeout = timeout;
    }

    /**
     * Counts a parcel in. Call it in the order of sending, before the client has the parcel.
     *
     * @return its ticket, or null if the sender is broken, and the parcel has been failed
     */
    public synchronized @Nullable Ticket add(Parcel parcel) {
        TransportException why = broken;
        if (why != null) {
            parcel.failed(new TransportException(Fault.UNAVAILABLE, String.valueOf(why.getMessage()), why.getCause()));
            return null;
        }
        Ticket ticket = new Ticket(parcel, ++issued, System.nanoTime());
        unreported.add(ticket);
        if (!watched) {
            watched = true;
            watch(timeout.toNanos());
        }
        return ticket;
    }

    /** Breaks the sender, and fails what the broker has not answered with an unknown outcome. */
    public synchronized void breakOff(String why, @Nullable Throwable cause) {
        TransportException failure = new TransportException(Fault.OUTCOME_UNKNOWN, why, cause);
        if (broken == null) {
            broken = failure;
        }
        List.copyOf(unreported).forEach(ticket -> ticket.failed(failure));
    }

    /** See {@link Sender#isBroken()}. */
    public boolean isBroken() {
        return broken != null;
    }

    private void watch(long nanos) {
        CompletableFuture.delayedExecutor(nanos, NANOSECONDS, Runnable::run).execute(this::look);
    }

    private synchronized void look() {
        Ticket oldest = unreported.peek();
        long left = oldest == null ? 0 : oldest.sentAt + timeout.toNanos() - System.nanoTime();
        watched = left > 0;
        if (watched) {
            watch(left);
        } else if (oldest != null) {
            breakOff("The broker confirmed nothing for the sendTimeout of " + Text.of(timeout) + ".", null);
        }
    }

    private synchronized void answer(Ticket ticket, @Nullable Position position, @Nullable TransportException failure) {
        if (ticket.answered) {
            return;
        }
        ticket.answered = true;
        ticket.position = position;
        ticket.failure = failure;
        for (Ticket next = unreported.peek(); next != null && next.answered; next = unreported.peek()) {
            report(unreported.remove());
        }
    }

    private void report(Ticket ticket) {
        byte[] key = ticket.parcel.key();
        TransportException failure = ticket.failure;
        if (key != null && failure != null) {
            failedKeys.put(ByteBuffer.wrap(key), issued);
        } else if (key != null
                && !failedKeys.isEmpty()
                && ticket.number <= failedKeys.getOrDefault(ByteBuffer.wrap(key), 0L)) {
            failure = new TransportException(
                    Fault.OUTCOME_UNKNOWN,
                    "It was on its way behind a message that failed. Publish them again in order.");
            failedKeys.put(ByteBuffer.wrap(key), issued);
        }
        if (failure == null) {
            ticket.parcel.stored(ticket.position);
        } else {
            ticket.parcel.failed(failure);
        }
        if (!failedKeys.isEmpty() && (unreported.isEmpty() || ticket.number % 1024 == 0)) {
            failedKeys.values().removeIf(last -> last <= ticket.number);
        }
    }

    /** One parcel's place in the line. Any answer after the first is ignored. */
    public final class Ticket {
        private final Parcel parcel;
        private final long number;
        private final long sentAt;
        private boolean answered;
        private @Nullable Position position;
        private @Nullable TransportException failure;

        private Ticket(Parcel parcel, long number, long sentAt) {
            this.parcel = parcel;
            this.number = number;
            this.sentAt = sentAt;
        }

        /** The broker holds it. */
        public void stored(@Nullable Position at) {
            answer(this, at, null);
        }

        /** The broker did not confirm it. */
        public void failed(TransportException why) {
            answer(this, null, why);
        }
    }
}

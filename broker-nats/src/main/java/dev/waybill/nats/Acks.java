package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.waybill.spi.Deadline;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * One consumer's acknowledgements, sent in order. The server confirms the last of each batch, and the next batch waits
 * for that. So none is sent after one that may have been lost, as happens while a cluster elects a leader.
 */
final class Acks {
    static final byte[] PROGRESS = "+WPI".getBytes(UTF_8);
    static final byte[] HAND_BACK = "-NAK".getBytes(UTF_8);

    private static final byte[] DONE = new byte[0];
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final Duration RETRY = Duration.ofMillis(250);

    private final Runnable ring;
    private List<String> queued = new ArrayList<>();
    private List<String> sent = new ArrayList<>();
    private CompletableFuture<Boolean> confirmed = completedFuture(true);
    private Deadline nextTry = Deadline.after(Duration.ZERO);

    /** @param ring is run, on any thread, when {@link #send} may have more to do */
    Acks(Runnable ring) {
        this.ring = ring;
    }

    /** Says the same of each message, and gives whether the server has taken it all in. */
    static CompletableFuture<Boolean> tell(Link link, List<String> subjects, byte[] what, Duration timeout) {
        int last = subjects.size() - 1;
        subjects.subList(0, last).forEach(subject -> link.publish(subject, null, null, what));
        return link.request(subjects.get(last), null, what, timeout)
                .handle((answer, failure) -> failure == null && !answer.isStatusMessage());
    }

    void add(NatsDelivery delivery) {
        queued.add(delivery.ackSubject());
    }

    /** Sends the next batch if it may go, without waiting. */
    void send(Link link) {
        if (!confirmed.isDone()) {
            return;
        }
        if (!sent.isEmpty()) {
            if (!confirmed.join()) {
                queued.addAll(0, sent);
                nextTry = Deadline.after(RETRY);
            }
            sent = new ArrayList<>();
        }
        if (!queued.isEmpty() && link.isUp() && nextTry.hasPassed()) {
            List<String> batch = queued;
            queued = sent;
            sent = batch;
            confirmed = tell(link, batch, DONE, TIMEOUT);
            var unused = confirmed.thenRun(ring);
        }
    }

    /** Blocks until the server has confirmed them all. */
    void flush(Link link, Deadline deadline) {
        for (send(link); !queued.isEmpty() || !sent.isEmpty(); send(link)) {
            if (!link.isUp() || deadline.hasPassed()) {
                throw new TransportException(Fault.UNAVAILABLE, "NATS did not confirm the acknowledgements.");
            }
            if (sent.isEmpty()) {
                Faults.pause(RETRY);
            } else {
                Faults.await(confirmed);
            }
        }
    }
}

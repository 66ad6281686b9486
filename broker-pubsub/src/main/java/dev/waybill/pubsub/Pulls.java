package dev.waybill.pubsub;

import com.google.pubsub.v1.PullResponse;
import com.google.pubsub.v1.ReceivedMessage;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One receiver's pulls under way: one while there is nothing to get, and several while messages flow. They cannot
 * reorder a key, since Pub/Sub has one batch of it outstanding at most. Confined to the receiver's thread, except for
 * {@link #isInTouch}.
 */
final class Pulls {
    private static final int MOST_MESSAGES = 1_000;
    private static final long SHORTEST_REST = Duration.ofMillis(1).toNanos() / 5;
    private static final long LONGEST_REST = Duration.ofMillis(500).toNanos();

    /** A pull that fails now and then is routine, and holds no handler back. */
    private static final Duration GRACE = Duration.ofSeconds(1);

    private final Line line;
    private final Mailbox mailbox;
    private final int most;
    private final boolean longPolls;
    private final ObjLongConsumer<List<ReceivedMessage>> sink;
    private final List<Pull> underWay = new ArrayList<>();

    /** Null while Pub/Sub answers; otherwise when its silence starts to count. */
    private volatile @Nullable Deadline doubt = Deadline.after(Duration.ZERO);

    private boolean flowing;
    private boolean stirred;
    private long stirredAt = System.nanoTime();
    private long startedAt;

    private record Pull(CompletableFuture<PullResponse> call, int asked, boolean waits, boolean probes) {}

    /** @param sink takes each answer's messages, and when they came */
    Pulls(Line line, Mailbox mailbox, int most, boolean longPolls, ObjLongConsumer<List<ReceivedMessage>> sink) {
        this.line = line;
        this.mailbox = mailbox;
        this.most = most;
        this.longPolls = longPolls;
        this.sink = sink;
    }

    /** Any thread. */
    boolean isInTouch() {
        Deadline since = doubt;
        return since == null || !since.hasPassed();
    }

    /** Notes something after which more messages are likely, so that the next pull does not rest first. */
    void stir() {
        stirredAt = System.nanoTime();
        stirred = true;
    }

    /** How long to leave things alone, in nanoseconds: the longer they have been quiet, the longer. */
    long rest() {
        return Math.max(SHORTEST_REST, Math.min((System.nanoTime() - stirredAt) / 8, LONGEST_REST));
    }

    /** Has that many messages asked for in all, and returns the nanoseconds after which to call it again at latest. */
    long want(int messages) {
        if (doubt != null) {
            if (underWay.stream().noneMatch(Pull::probes)) {
                start(new Pull(line.probe(), 1, false, true));
            }
            return Long.MAX_VALUE;
        }
        int allowed = flowing ? most : 1;
        int missing = messages - underWay.stream().mapToInt(Pull::asked).sum();
        while (missing > 0 && underWay.size() < allowed) {
            long restLeft = flowing || stirred ? 0 : startedAt + rest() - System.nanoTime();
            if (restLeft > 0) {
                return restLeft;
            }
            int ask = Math.min(Math.min(missing, MOST_MESSAGES), Math.max(1, messages / Math.min(2, most)));
            start(new Pull(line.pull(ask, longPolls), ask, longPolls, false));
            missing -= ask;
        }
        return Long.MAX_VALUE;
    }

    /** Ends every pull, and gives the sink what they brought, which would otherwise be stuck until its lease ended. */
    void stop(Deadline deadline) {
        for (Pull pull : underWay) {
            if (!pull.waits()) {
                deadline.await(pull.call());
            }
            pull.call().cancel(false);
            if (!pull.call().isCompletedExceptionally()) {
                sink.accept(pull.call().join().getReceivedMessagesList(), System.nanoTime());
            }
        }
        underWay.clear();
    }

    private void start(Pull pull) {
        underWay.add(pull);
        startedAt = System.nanoTime();
        stirred = false;
        Calls.then(pull.call(), (answer, failure) -> {
            long arrivedAt = System.nanoTime();
            mailbox.post(() -> {
                underWay.remove(pull);
                if (failure == null) {
                    answered(answer.getReceivedMessagesList(), arrivedAt);
                } else {
                    failed(pull, failure);
                }
            });
        });
    }

    private void answered(List<ReceivedMessage> messages, long arrivedAt) {
        flowing = !messages.isEmpty();
        if (flowing) {
            stir();
            sink.accept(messages, arrivedAt);
        }
        doubt = null;
    }

    private void failed(Pull pull, TransportException failure) {
        if (pull.probes() || failure.fault() != Fault.UNAVAILABLE) {
            throw failure;
        }
        flowing = false;
        if (doubt == null) {
            doubt = Deadline.after(GRACE);
        }
    }
}

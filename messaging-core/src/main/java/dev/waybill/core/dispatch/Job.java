package dev.waybill.core.dispatch;

import dev.waybill.core.receive.Eviction;
import dev.waybill.core.receive.Held;
import dev.waybill.core.wire.DeadLetterFormat;
import dev.waybill.core.wire.Envelope;
import dev.waybill.core.wire.ReceivedMessage;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A held message on its way through attempts. One worker at a time has it. */
public final class Job {
    private final Dispatcher dispatcher;
    private final Held held;
    private final Envelope.Source source;
    private int attempt;
    private @Nullable Runnable duty;
    private long successesAtFailure = Long.MAX_VALUE;
    private volatile boolean cutOff;

    // Set by its worker, and read by the dispatcher once the worker has handed it back.
    boolean finished;
    boolean heldBack;

    @Nullable
    Rest rest;

    int batchLimit = Integer.MAX_VALUE;

    // Guarded by the dispatcher.
    final long sequence;

    @Nullable
    Lane lane;

    @Nullable
    Job next;

    boolean evicted;
    private @Nullable Departure departure;
    private @Nullable Job follower;
    private boolean awaitsEarlier;
    private boolean settled;

    /** The eviction of a job that is running; see {@link Eviction}. */
    record Departure(CompletableFuture<Void> asked, CompletableFuture<Void> over, CompletableFuture<Void> gone) {}

    Job(Dispatcher dispatcher, Held held, Envelope.Source source, long sequence) {
        this.dispatcher = dispatcher;
        this.held = held;
        this.source = source;
        this.sequence = sequence;
        this.attempt = source.redelivers() ? DeadLetterFormat.attempt(held.delivery()) : 1;
    }

    /** The message. */
    public Held held() {
        return held;
    }

    /** Where it came from. */
    public Envelope.Source source() {
        return source;
    }

    /** A fresh view of the message, for the attempt that is under way or due. */
    public <T> ReceivedMessage<T> message() {
        return new ReceivedMessage<>(held.envelope(source), attempt);
    }

    /** Counts the current attempt as used. */
    public void spendAttempt() {
        attempt = Math.max(attempt, attempt + 1);
    }

    /** What remains to be done in place of another attempt, such as writing its dead letter. */
    public @Nullable Runnable duty() {
        return duty;
    }

    /** Ends its attempts here. */
    public void owe(Runnable remaining) {
        duty = remaining;
    }

    /** Notes its circuit's count of successes at a failure, and returns whether that has grown since the last. */
    public boolean failedAfter(long successes) {
        boolean grown = successes > successesAtFailure;
        successesAtFailure = successes;
        return grown;
    }

    /** Has it acknowledged after this turn, and after the earlier jobs of its key. */
    public void finish() {
        finished = true;
    }

    /** Whether this turn has finished it. */
    public boolean isFinished() {
        return finished;
    }

    /** Has it and its key wait before the next go. */
    public void rest(Rest wait) {
        rest = wait;
    }

    /** Has it and its key wait that long before the next go. */
    public void rest(Duration wait) {
        rest(dispatcher.restFor(wait));
    }

    /** Keeps it out of batches larger than this. */
    public void limitBatch(int size) {
        batchLimit = Math.min(batchLimit, Math.max(1, size));
    }

    /** Keeps the later jobs of its key out of this go. */
    public void holdBackFollowers() {
        for (Job later = follower; later != null && (later.finished || !later.heldBack); later = later.follower) {
            later.heldBack = true;
        }
    }

    /** Whether an earlier job of its key has dropped out of this go. */
    public boolean isHeldBack() {
        return heldBack;
    }

    /**
     * Lets the rest of its lane start while it is still running.
     *
     * @return completes when closing or a rebalance asks for it, under the dispatcher's lock
     */
    public CompletableFuture<Void> standAside() {
        return dispatcher.standAside(this);
    }

    /** Whether it came before another job of its subscription. */
    public boolean precedes(Job other) {
        return sequence < other.sequence;
    }

    /** Completes when it will have no more goes, being finished or evicted. That is under the dispatcher's lock. */
    public CompletableFuture<Void> ended() {
        synchronized (dispatcher) {
            return departure().gone();
        }
    }

    /** Whether closing or a rebalance took it away, so that however its handler ends means nothing. */
    public boolean isCutOff() {
        return cutOff;
    }

    Departure departure() {
        if (departure == null) {
            departure = new Departure(new CompletableFuture<>(), new CompletableFuture<>(), new CompletableFuture<>());
        }
        return departure;
    }

    /** It is in no lane and no turn any more. */
    void depart() {
        if (departure != null) {
            departure.over().complete(null);
            departure.gone().complete(null);
        }
    }

    void cutOff() {
        cutOff = true;
    }

    /** Puts off its acknowledgement until that of an earlier job, and of whatever already waits for that one. */
    void follow(Job earlier) {
        if (!awaitsEarlier && !earlier.isAcknowledged()) {
            Job last = earlier;
            while (last.follower != null) {
                last = last.follower;
            }
            last.follower = this;
            awaitsEarlier = true;
        }
    }

    boolean isAcknowledged() {
        return settled && !awaitsEarlier;
    }

    /** Acknowledges it unless it waits for an earlier job, and then those that waited only for it. */
    void settle() {
        settled = true;
        for (Job job = this; job != null && job.isAcknowledged(); job = job.releaseFollower()) {
            job.held.finish();
        }
    }

    private @Nullable Job releaseFollower() {
        Job released = follower;
        if (released != null) {
            released.awaitsEarlier = false;
            follower = null;
        }
        return released;
    }
}

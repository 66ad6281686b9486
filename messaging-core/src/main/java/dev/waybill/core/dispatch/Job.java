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
    final Inlet inlet;
    private final Held held;

    private int attempt;

    private volatile boolean cutOff;

    // Set by its worker, and read by the dispatcher once the worker has handed it back.
    boolean finished;
    private boolean heldBack;

    private @Nullable Setbacks setbacks;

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

    /** What only a job that has not simply succeeded needs. Thousands of jobs wait, so each is kept to a cache line. */
    private static final class Setbacks {
        @Nullable
        Runnable duty;

        @Nullable
        Rest rest;

        long successesAtFailure = Long.MAX_VALUE;
        int batchLimit = Integer.MAX_VALUE;
    }

    Job(Inlet inlet, Held held, long sequence) {
        this.inlet = inlet;
        this.held = held;

        this.sequence = sequence;
        this.attempt = inlet.source().redelivers() ? DeadLetterFormat.attempt(held.delivery()) : 1;
    }

    /** The message. */
    public Held held() {
        return held;
    }

    /** Where it came from. */
    public Envelope.Source source() {
        return inlet.source();
    }

    /** A fresh view of the message, for the attempt that is under way or due. */
    public <T> ReceivedMessage<T> message() {
        return new ReceivedMessage<>(held.envelope(source()), attempt);
    }

    /** Counts the current attempt as used. */
    public void spendAttempt() {
        attempt = Math.max(attempt, attempt + 1);
    }

    /** What remains to be done in place of another attempt, such as writing its dead letter. */
    public @Nullable Runnable duty() {
        return setbacks == null ? null : setbacks.duty;
    }

    /** Ends its attempts here. */
    public void owe(Runnable remaining) {
        setbacks().duty = remaining;
    }

    /** Notes its circuit's count of successes at a failure, and returns whether that has grown since the last. */
    public boolean failedAfter(long successes) {
        boolean grown = successes > setbacks().successesAtFailure;
        setbacks().successesAtFailure = successes;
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
        setbacks().rest = wait;
    }

    /** Has it and its key wait that long before the next go. */
    public void rest(Duration wait) {
        rest(inlet.dispatcher().restFor(wait));
    }

    /** Keeps it out of batches larger than this. */
    public void limitBatch(int size) {
        setbacks().batchLimit = Math.min(batchLimit(), Math.max(1, size));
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
        return inlet.dispatcher().standAside(this);
    }

    /** Whether it came before another job of its subscription. */
    public boolean precedes(Job other) {
        return sequence < other.sequence;
    }

    /** Completes when it will have no more goes, being finished or evicted. That is under the dispatcher's lock. */
    public CompletableFuture<Void> ended() {
        synchronized (inlet.dispatcher()) {
            return departure().gone();
        }
    }

    /** Whether closing or a rebalance took it away, so that however its handler ends means nothing. */
    public boolean isCutOff() {
        return cutOff;
    }

    int batchLimit() {
        return setbacks == null ? Integer.MAX_VALUE : setbacks.batchLimit;
    }

    /** The wait that its last go asked for. */
    @Nullable
    Rest askedRest() {
        return setbacks == null ? null : setbacks.rest;
    }

    /** Forgets what was said of its last go. */
    void begin() {
        heldBack = false;
        if (setbacks != null) {
            setbacks.rest = null;
        }
    }

    private Setbacks setbacks() {
        if (setbacks == null) {
            setbacks = new Setbacks();
        }
        return setbacks;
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

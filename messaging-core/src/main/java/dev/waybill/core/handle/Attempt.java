package dev.waybill.core.handle;

import dev.waybill.IngressBehavior;
import dev.waybill.TryLaterException;
import dev.waybill.core.dispatch.Job;
import dev.waybill.core.runtime.Observers;
import dev.waybill.core.wire.ReceivedMessage;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Parcel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One message's part in one call of a handler. Confined to the worker, except for its mark.
 *
 * @param <T> the payload type
 */
public final class Attempt<T> {
    private final Job job;
    private final ReceivedMessage<T> message;

    /** The message as the handler has it; null unless it got through the behaviours. */
    @Nullable
    ReceivedMessage<T> handed;

    @Nullable
    Throwable failure;

    /** How many messages may be to blame for the failure, this one included. */
    int suspects = 1;

    /** Whether the handler failed with it, even if a behaviour has hidden that. */
    boolean blamed;

    /** Why it must wait, if something inside a behaviour said so. The behaviour cannot overrule that by catching it. */
    @Nullable
    TryLaterException deferral;

    /** Whether it was left out, behind an earlier message of its key. */
    boolean skipped;

    volatile boolean markedDone;

    /** Its circuit's leave, until the outcome is counted. */
    Breaker.@Nullable Permit permit;

    private Map<Destination, List<Parcel>> output = Map.of();
    private List<IngressBehavior.OutcomeListener> listeners = List.of();

    /** The attempt that a job is due. */
    public Attempt(Job job) {
        this.job = job;
        this.message = job.message();
    }

    /** Its job. */
    public Job job() {
        return job;
    }

    /** The message as it was received. */
    public ReceivedMessage<T> message() {
        return message;
    }

    /** What it failed with, or null. */
    public @Nullable Throwable failure() {
        return markedDone ? null : failure;
    }

    /** Has these sent in the transaction that acknowledges the message, if this attempt succeeds. */
    public void output(Map<Destination, List<Parcel>> sends) {
        output = sends;
    }

    Map<Destination, List<Parcel>> output() {
        return output;
    }

    void listen(IngressBehavior.OutcomeListener listener) {
        if (listeners.isEmpty()) {
            listeners = new ArrayList<>(1);
        }
        listeners.add(listener);
    }

    int listeners() {
        return listeners.size();
    }

    /** Whether it was made, and ended well. */
    public boolean succeeded() {
        return !skipped && !job.isCutOff() && (markedDone || (failure == null && !blamed));
    }

    /** Tells the behaviours that asked how it ended. */
    public void report(boolean succeeded, Observers observers) {
        report(0, succeeded, observers);
    }

    /** Tells the listeners from that one on, and forgets them. */
    void report(int first, boolean succeeded, Observers observers) {
        while (listeners.size() > first) {
            IngressBehavior.OutcomeListener listener = listeners.remove(listeners.size() - 1);
            Thread.interrupted(); // What the handler left was not meant for it.
            try {
                listener.ended(succeeded);
            } catch (Throwable e) {
                observers.onDispatchError(message, e);
            }
        }
    }
}

package dev.waybill.core.handle;

import static java.util.Objects.requireNonNull;

import dev.waybill.IngressBehavior;
import dev.waybill.Message;
import dev.waybill.MessagingException;
import dev.waybill.Subscription;
import dev.waybill.core.dispatch.Job;
import dev.waybill.core.runtime.Observers;
import dev.waybill.core.send.HandlerScope;
import dev.waybill.core.wire.ReceivedMessage;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One subscription's way to its handler: the behaviour chain, once that is whole. */
public final class Invoker {
    /**
     * How many behaviours may be entered at once. Each takes about 1 KiB of a 1 MiB stack, and the handler needs most.
     */
    private static final int DEEPEST = 250;

    private final Services services;
    private final Subscription subscription;
    private final List<IngressBehavior> own;
    private volatile @Nullable List<IngressBehavior> chain;

    /** An invoker whose own behaviours go inside the broker's. */
    public Invoker(Services services, Subscription subscription, List<IngressBehavior> own) {
        this.services = services;
        this.subscription = subscription;
        this.own = own;
    }

    /**
     * Blocks until the broker's chain is whole. Returns false, having told the observers, if the jobs must wait again.
     */
    public boolean passGate(Job job) {
        if (chain != null) {
            return true;
        }
        try {
            boolean waits = !services.ingress().isOpen();
            chain = Stream.concat(services.ingress().pass().stream(), own.stream())
                    .toList();
            return !waits; // During a wait the subscription may have been paused, or its partition revoked.
        } catch (MessagingException e) {
            if (!job.isCutOff()) {
                services.observers().onDispatchError(job.message(), e);
            }
            return false;
        }
    }

    /**
     * Makes the attempts in one call, after {@link #passGate}, and never throws.
     *
     * @param cause the message that the handler's publishes follow from, if there is just one
     */
    public <T> void invoke(List<Attempt<T>> attempts, @Nullable Message<?> cause, Work<T> work) {
        try (HandlerScope scope = HandlerScope.enter(cause)) {
            new Invocation<>(this, requireNonNull(chain), attempts, work, scope).run();
        }
    }

    int largestBatch() {
        List<IngressBehavior> whole = chain;
        int behaviors = whole != null
                ? whole.size()
                : own.size()
                        + (services.ingress().isOpen()
                                ? services.ingress().pass().size()
                                : 0);
        return behaviors == 0 ? Integer.MAX_VALUE : Math.max(1, DEEPEST / behaviors);
    }

    Observers observers() {
        return services.observers();
    }

    Subscription subscription() {
        return subscription;
    }

    /** Decodes and validates. */
    <T> void check(ReceivedMessage<T> message) throws InterruptedException {
        if (!message.isTombstone()) {
            services.validation().check(message.descriptor(), message.payload());
        }
    }
}

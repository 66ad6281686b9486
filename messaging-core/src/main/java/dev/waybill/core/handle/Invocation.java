package dev.waybill.core.handle;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.Batch;
import dev.waybill.EncodedMessage;
import dev.waybill.IngressBehavior;
import dev.waybill.Message;
import dev.waybill.Subscription;
import dev.waybill.TryLaterException;
import dev.waybill.core.send.HandlerScope;
import dev.waybill.core.wire.ReceivedMessage;
import dev.waybill.spi.Causes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One call of a handler, for one message or a batch: the ingress behaviours of each, nested, then decoding and
 * validation, the handler, and the wait for what it published. It leaves each message's outcome in its {@link Attempt}.
 *
 * @param <T> the payload type
 */
public final class Invocation<T> {
    private final Invoker invoker;
    private final List<IngressBehavior> behaviors;
    private final List<Attempt<T>> attempts;
    private final Work<T> work;
    private final HandlerScope scope;
    private final List<Attempt<T>> reached;

    /** The failure of the handler, or of a behaviour after it, which every message that reached it shares. */
    private @Nullable Throwable shared;

    private boolean marksCount = true;

    Invocation(
            Invoker invoker,
            List<IngressBehavior> behaviors,
            List<Attempt<T>> attempts,
            Work<T> work,
            HandlerScope scope) {
        this.invoker = invoker;
        this.behaviors = behaviors;
        this.attempts = attempts;
        this.work = work;
        this.scope = scope;
        this.reached = new ArrayList<>(attempts.size());
    }

    /** The attempt, for a handler of one message at a time. */
    public Attempt<T> attempt() {
        return reached.get(0);
    }

    /** The message, for a handler of one at a time. */
    public Message<T> message() {
        return requireNonNull(attempt().handed);
    }

    /** The messages, for a handler of many. */
    public Batch<T> batch() {
        return new HandedBatch<>(reached);
    }

    void run() {
        enter(0);
        if (!behaviors.isEmpty() && attempts.stream().anyMatch(attempt -> attempt.failure() == null)) {
            try {
                scope.awaitPublishes(); // Those of the behaviours, for whichever message.
            } catch (Throwable failure) {
                failAll(attempts, failure);
            }
        }
    }

    /** Takes the messages from this one on through their behaviours, and calls the handler inside the last. */
    private void enter(int from) {
        for (int index = from; index < attempts.size(); index++) {
            Attempt<T> attempt = attempts.get(index);
            attempt.handed = null;
            attempt.failure = null;
            attempt.blamed = false;
            attempt.report(0, false, invoker.observers());
            attempt.skipped = attempt.job().isHeldBack();
            if (!attempt.skipped && isNested(index)) {
                return;
            }
        }
        if (!reached.isEmpty()) {
            callHandler();
        }
    }

    /** Runs one message's behaviours, and returns whether the later messages and the handler ran inside them. */
    private boolean isNested(int index) {
        Attempt<T> attempt = attempts.get(index);
        try {
            if (behaviors.isEmpty()) {
                reach(attempt, attempt.message());
                return false;
            }
            new Link(index, reached.size(), 0, attempt.message()).proceed();
            if (attempt.deferral != null) {
                throw attempt.deferral;
            }
            attempt.failure = null;
        } catch (Throwable thrown) {
            Throwable failure = requireNonNullElse(attempt.deferral, thrown);
            if (attempt.handed == null) {
                attempt.job().holdBackFollowers();
            } else if (shared == null) {
                shared = failure; // Perhaps a commit, which takes the others' work with it.
                failAll(reached, failure);
            }
            attempt.failure = failure;
        }
        return attempt.handed != null;
    }

    private void reach(Attempt<T> attempt, ReceivedMessage<T> message) throws InterruptedException {
        invoker.check(message);
        attempt.handed = message;
        reached.add(attempt);
    }

    private void callHandler() {
        shared = null;
        try {
            work.run(this);
        } catch (Throwable failure) {
            shared = failure;
            for (Attempt<T> attempt : reached) {
                attempt.markedDone = marksCount && attempt.markedDone;
                blame(attempt, failure, reached.size());
            }
            if (reached.stream().noneMatch(attempt -> attempt.markedDone)) {
                return;
            }
        }
        try {
            scope.awaitPublishes(); // Inside the chain, so that behaviours see the true outcome.
        } catch (Throwable failure) {
            shared = requireNonNullElse(shared, failure);
            failAll(reached, shared);
        }
    }

    /** A failure that may have undone even what the handler marked as done. */
    private void failAll(List<Attempt<T>> failed, Throwable failure) {
        for (Attempt<T> attempt : failed) {
            attempt.markedDone = false;
            blame(attempt, failure, failed.size());
        }
    }

    private static void blame(Attempt<?> attempt, Throwable failure, int suspects) {
        attempt.failure = failure;
        attempt.blamed = true;
        attempt.suspects = suspects;
    }

    static Optional<TryLaterException> deferral(Throwable failure) {
        return Causes.of(failure)
                .filter(TryLaterException.class::isInstance)
                .map(TryLaterException.class::cast)
                .findFirst();
    }

    @SuppressWarnings("unchecked") // A handler in another language may throw any Throwable.
    private static <X extends Throwable> void rethrow(Throwable failure) throws X {
        throw (X) failure;
    }

    /** What follows one behaviour, for one message. */
    private final class Link implements IngressBehavior.Chain {
        private final int index;
        private final int reachedBefore;
        private final int behavior;
        private int listenersBefore = -1;
        private final ReceivedMessage<T> message;

        Link(int index, int reachedBefore, int behavior, ReceivedMessage<T> message) {
            this.index = index;
            this.reachedBefore = reachedBefore;
            this.behavior = behavior;
            this.message = message;
        }

        @Override
        public Subscription subscription() {
            return invoker.subscription();
        }

        @Override
        public void onOutcome(IngressBehavior.OutcomeListener listener) {
            attempts.get(index).listen(requireNonNull(listener, "listener"));
        }

        @Override
        public void allOrNothing() {
            marksCount = false;
        }

        @Override
        public void proceed() throws Exception {
            proceedWith(message);
        }

        @Override
        public void proceed(EncodedMessage replacement) throws Exception {
            proceedWith(message.replacedBy(replacement));
        }

        private void proceedWith(ReceivedMessage<T> current) throws Exception {
            Attempt<T> attempt = attempts.get(index);
            listenersBefore = listenersBefore < 0 ? attempt.listeners() : listenersBefore;
            attempt.report(listenersBefore, false, invoker.observers()); // A behaviour may go on more than once.
            attempt.deferral = null;
            try {
                runRest(attempt, current);
            } catch (Exception e) {
                deferral(e).ifPresent(wait -> attempt.deferral = wait);
                throw e;
            }
        }

        private void runRest(Attempt<T> attempt, ReceivedMessage<T> current) throws Exception {
            if (behavior < behaviors.size()) {
                behaviors.get(behavior).handle(current, new Link(index, reachedBefore, behavior + 1, current));
                return;
            }
            reached.subList(reachedBefore, reached.size()).clear();
            attempt.handed = null;
            attempt.blamed = false;
            reach(attempt, current);
            enter(index + 1);
            if (shared != null) {
                Invocation.<Exception>rethrow(shared);
            }
        }
    }
}

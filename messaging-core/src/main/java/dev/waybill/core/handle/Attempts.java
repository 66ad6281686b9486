package dev.waybill.core.handle;

import dev.waybill.HandlerTimeoutException;
import dev.waybill.Message;
import dev.waybill.SubscribeOptions;
import dev.waybill.TryLaterException;
import dev.waybill.core.dispatch.Job;
import dev.waybill.core.dispatch.Processor;
import dev.waybill.core.runtime.Futures;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.TransportException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Takes a topic's jobs through one go: past the circuit breaker and expiry, through the handler, and on to their fates.
 *
 * @param <T> the payload type
 */
final class Attempts<T> implements Processor {
    private final Services services;
    private final SubscribeOptions options;
    private final Invoker invoker;
    private final Circuits circuits;
    private final Fates fates;
    private final Handling<T> handling;

    Attempts(Services services, SubscribeOptions options, Invoker invoker, Circuits circuits, Handling<T> handling) {
        this.services = services;
        this.options = options;
        this.invoker = invoker;
        this.circuits = circuits;
        this.fates = new Fates(services, options);
        this.handling = handling;
    }

    @Override
    public int largestBatch() {
        return invoker.largestBatch();
    }

    @Override
    public void process(List<Job> jobs) {
        if (!invoker.passGate(jobs.get(0)) || jobs.size() > largestBatch()) {
            return;
        }
        List<Attempt<T>> attempts = new ArrayList<>(jobs.size());
        try {
            for (Job job : jobs) {
                admit(job, jobs.size() == 1, attempts);
            }
            if (!attempts.isEmpty() && watch(attempts)) {
                conclude(attempts);
            }
        } finally {
            attempts.forEach(this::end);
        }
    }

    private void admit(Job job, boolean alone, List<Attempt<T>> attempts) {
        Attempt<T> attempt = new Attempt<>(job);
        if (!job.isHeldBack() && circuits.admit(attempt) && isDue(attempt, alone)) {
            attempts.add(attempt);
            return;
        }
        returnPermit(attempt);
        if (!job.isFinished()) {
            job.holdBackFollowers();
        }
    }

    /** Does what a job needs in place of the handler, or else returns true. */
    private boolean isDue(Attempt<T> attempt, boolean alone) {
        Job job = attempt.job();
        Runnable duty = job.duty();
        if (duty != null) {
            duty.run();
            return false;
        }
        if (!alone && services.crashGuard().suspects(job.held().delivery())) {
            job.limitBatch(1);
            return false;
        }
        return !fates.expire(attempt);
    }

    /** Makes the attempts, under the crash guard if it asks. Returns false if they could not be made. */
    private boolean watch(List<Attempt<T>> attempts) {
        Attempt<T> first = attempts.get(0);
        Delivery delivery = first.job().held().delivery();
        if (!services.crashGuard().suspects(delivery)) {
            invoke(attempts);
            return true;
        }
        try {
            String receiver =
                    first.message().topic() + "\n" + first.message().group().orElse("");
            services.crashGuard()
                    .watch(receiver, delivery, () -> invoke(attempts))
                    .ifPresent(verdict -> first.failure = verdict);
            return true;
        } catch (InterruptedException | TransportException e) {
            fates.brokerFailed(first, e);
            return false;
        }
    }

    private void invoke(List<Attempt<T>> attempts) {
        Message<T> cause = handling.isBatch() ? null : attempts.get(0).message();
        if (options.handlerTimeout().isEmpty()) {
            invoker.invoke(attempts, cause, handling.work());
            return;
        }
        Duration timeout = options.handlerTimeout().get();
        TimeLimit limit = new TimeLimit(services.scheduler(), timeout);
        invoker.invoke(attempts, cause, handling.work());
        if (limit.end()) { // A handler that swallows the interrupt and returns may have left its work half done.
            for (Attempt<T> attempt : attempts) {
                attempt.failure = new HandlerTimeoutException(timeout, attempt.failure);
                attempt.suspects = attempts.size();
            }
        }
    }

    private void conclude(List<Attempt<T>> attempts) {
        boolean reported = false;
        for (Attempt<T> attempt : attempts) {
            Throwable failure = attempt.failure();
            if (attempt.skipped || attempt.job().isCutOff()) {
                continue;
            }
            if (failure == null) {
                succeed(attempt);
                continue;
            }
            Thread.interrupted(); // What the handler left must not break a dead letter's write.
            Optional<TryLaterException> later = Invocation.deferral(failure);
            if (later.isEmpty() && attempt.suspects == 1 && !isBystander(attempt, attempts)) {
                fail(attempt, failure);
                continue;
            }
            later.ifPresentOrElse(
                    wait -> attempt.job().rest(wait.delay()),
                    () -> attempt.job().limitBatch(attempt.suspects / 2));
            if (!reported && later.map(wait -> wait.getCause() != null).orElse(true)) {
                services.observers().onDispatchError(attempt.message(), failure);
                reported = true;
            }
        }
    }

    /** Whether the interrupt that was meant for another job of its turn may have failed it. */
    private static <T> boolean isBystander(Attempt<T> attempt, List<Attempt<T>> attempts) {
        return attempts.stream()
                .anyMatch(other -> other != attempt && other.job().isCutOff());
    }

    private void succeed(Attempt<T> attempt) {
        if (attempt.permit != null && attempt.handed != null) {
            attempt.permit.succeeded();
        }
        if (handling.kind() == Handling.Kind.TRANSACTIONAL) {
            attempt.job().held().attach(attempt.output());
        }
        attempt.job().finish();
    }

    private void fail(Attempt<T> attempt, Throwable failure) {
        services.observers().onDispatchError(attempt.message(), failure);
        if (attempt.permit == null
                || attempt.permit.failed(attempt.job(), failure, options.retry().isPermanent(failure))) {
            fates.afterFailure(attempt, failure);
        }
    }

    private void end(Attempt<T> attempt) {
        returnPermit(attempt);
        if (attempt.listeners() == 0) {
            return;
        }
        if (attempt.succeeded() && handling.kind() == Handling.Kind.TRANSACTIONAL) {
            Futures.whenDone(
                    attempt.job().held().committed(),
                    (committed, failure) ->
                            services.callbacks().execute(() -> attempt.report(committed, services.observers())));
        } else {
            attempt.report(attempt.succeeded(), services.observers());
        }
    }

    private static void returnPermit(Attempt<?> attempt) {
        if (attempt.permit != null) {
            attempt.permit.giveBack();
        }
    }
}

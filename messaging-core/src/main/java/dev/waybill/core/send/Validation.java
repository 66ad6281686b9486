package dev.waybill.core.send;

import dev.waybill.CodecException;
import dev.waybill.InvalidMessageException;
import dev.waybill.MessagingException;
import dev.waybill.Topic;
import dev.waybill.core.runtime.Failures;
import dev.waybill.core.runtime.Futures;
import dev.waybill.core.runtime.Scheduler;
import dev.waybill.core.wire.Codecs;
import dev.waybill.spi.Causes;
import dev.waybill.spi.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs validators, and remembers which topic names they are bound to. */
public final class Validation {
    private static final CompletableFuture<Void> VALID = CompletableFuture.completedFuture(null);

    private final ConcurrentMap<String, Topic<?>> bound = new ConcurrentHashMap<>();
    private final Set<Consumer<Throwable>> pending = ConcurrentHashMap.newKeySet();
    private volatile @Nullable MessagingException abandoned;
    private final Codecs codecs;
    private final Scheduler scheduler;
    private final Duration timeout;

    /** Validation that gives an asynchronous validator this long. */
    public Validation(Codecs codecs, Scheduler scheduler, Duration timeout) {
        this.codecs = codecs;
        this.scheduler = scheduler;
        this.timeout = timeout;
    }

    /** Binds the descriptor's validator, if it has one, to its name. The first binding stays. */
    public void bind(Topic<?> topic) {
        if (topic.validator().isPresent() && !bound.containsKey(topic.name())) {
            bound.putIfAbsent(topic.name(), topic);
        }
    }

    /** Checks a payload with the descriptor's own validator, and blocks for the verdict. */
    public <T> void check(Topic<T> topic, T payload) throws InterruptedException {
        if (topic.validator().isPresent()) {
            Futures.join(verdict(topic, payload));
        }
    }

    /** Starts checking a publish: with the descriptor's validator, or else the one bound to its name. */
    <T> CompletableFuture<Void> ofPublish(Topic<T> topic, @Nullable T payload) {
        if (payload == null) {
            return VALID; // A tombstone.
        }
        if (topic.validator().isPresent()) {
            bind(topic);
            return verdict(topic, payload);
        }
        Topic<?> owner = topic.isUnvalidated() ? null : bound.get(topic.name());
        return owner == null ? VALID : asReadBy(owner, Codecs.encode(codecs.of(topic), payload, topic));
    }

    private <O> CompletableFuture<Void> asReadBy(Topic<O> owner, byte[] body) {
        try {
            return verdict(owner, Codecs.decode(codecs.of(owner), body, owner));
        } catch (CodecException e) {
            return CompletableFuture.failedFuture(new InvalidMessageException(
                    "A validator is bound to %s, and cannot read this payload. Publish through an unvalidated() descriptor if that is meant. %s"
                            .formatted(owner.name(), e.getMessage()),
                    e));
        }
    }

    private <T> CompletableFuture<Void> verdict(Topic<T> topic, T payload) {
        CompletableFuture<Void> answer;
        try {
            answer = topic.validator().orElseThrow().validate(payload).toCompletableFuture();
        } catch (RuntimeException e) {
            answer = CompletableFuture.failedFuture(e);
        }
        if (answer.isDone() && !answer.isCompletedExceptionally()) {
            return VALID;
        }
        CompletableFuture<Void> verdict = new CompletableFuture<>();
        Scheduler.Timer timer = scheduler.schedule(
                timeout,
                () -> verdict.completeExceptionally(
                        refusal(topic, new TimeoutException("no verdict within " + Text.of(timeout)))));
        Consumer<Throwable> fail = verdict::completeExceptionally;
        pending.add(fail);
        if (abandoned != null) {
            fail.accept(abandoned);
        }
        Futures.whenDone(verdict, (ok, failure) -> {
            timer.cancel();
            pending.remove(fail);
        });
        Futures.whenDone(
                answer,
                (ok, failure) -> Futures.settle(verdict, null, failure == null ? null : refusal(topic, failure)));
        return verdict;
    }

    /** Stops waiting for the verdicts that have not come. */
    void abandon(MessagingException why) {
        abandoned = why;
        pending.forEach(fail -> fail.accept(why));
    }

    private static MessagingException refusal(Topic<?> topic, Throwable failure) {
        return Causes.of(failure).anyMatch(Validation::leavesItOpen)
                ? new MessagingException(
                        "A message for %s could not be validated: %s"
                                .formatted(topic.name(), Failures.message(failure)),
                        failure)
                : new InvalidMessageException(
                        "A message for %s is invalid: %s".formatted(topic.name(), Failures.message(failure)), failure);
    }

    private static boolean leavesItOpen(Throwable cause) {
        return cause instanceof IOException
                || cause instanceof TimeoutException
                || cause instanceof InterruptedException
                || (cause instanceof MessagingException e && !e.isPermanent());
    }
}

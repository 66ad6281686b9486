package dev.waybill.core.handle;

import static dev.waybill.spi.Text.quote;

import dev.waybill.EncodedMessage;
import dev.waybill.HandlerTimeoutException;
import dev.waybill.Message;
import dev.waybill.MessageHandler;
import dev.waybill.MessagingObserver.Loss;
import dev.waybill.SubscribeOptions;
import dev.waybill.core.dispatch.Job;
import dev.waybill.core.dispatch.Processor;
import dev.waybill.core.runtime.Failures;
import dev.waybill.core.runtime.Futures;
import dev.waybill.core.runtime.Observers;
import dev.waybill.core.wire.DeadLetterFormat;
import dev.waybill.core.wire.ReceivedMessage;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import dev.waybill.spi.TransportException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides each message's fate on a topic: settled, tried again, or given up on. A message that is given up on is
 * settled only once its dead letter is confirmed, and holds its key until then.
 *
 * @param <T> the payload type
 */
final class Attempts<T> implements Processor {
    private static final Optional<Duration> FINISHED = Optional.empty();
    private static final Optional<Duration> AGAIN = Optional.of(Duration.ZERO);
    private static final Optional<Duration> AFTER_A_MOMENT = Optional.of(Duration.ofSeconds(1));

    private final Services services;
    private final SubscribeOptions options;
    private final Invoker<T> invoker;
    private final MessageHandler<T> handler;

    Attempts(Services services, SubscribeOptions options, Invoker<T> invoker, MessageHandler<T> handler) {
        this.services = services;
        this.options = options;
        this.invoker = invoker;
        this.handler = handler;
    }

    @Override
    public Optional<Duration> process(Job job) {
        if (!invoker.passGate(job)) {
            return AGAIN;
        }
        ReceivedMessage<T> message = invoker.message(job);
        Throwable verdict = job.verdict();
        if (verdict != null) {
            return deadLetter(job, message, verdict, true);
        }
        Throwable failure;
        try {
            Delivery delivery = job.held().delivery();
            failure = services.crashGuard().suspects(delivery)
                    ? services.crashGuard()
                            .watch(
                                    message.topic() + "\n" + message.group().orElse(""),
                                    delivery,
                                    () -> attempt(message))
                    : attempt(message);
        } catch (InterruptedException | TransportException e) {
            return brokerFailed(job, message, e);
        }
        if (failure == null) {
            return FINISHED;
        }
        Thread.interrupted(); // What the handler left must not break the dead letter's write.
        return job.isCutOff() ? AGAIN : afterFailure(job, message, failure);
    }

    private @Nullable Throwable attempt(ReceivedMessage<T> message) {
        if (options.handlerTimeout().isEmpty()) {
            return invoker.invoke(message, handler);
        }
        Duration timeout = options.handlerTimeout().get();
        TimeLimit limit = new TimeLimit(services.scheduler(), timeout);
        Throwable failure = invoker.invoke(message, handler);
        // A handler that swallows the interrupt and returns may have left its work half done.
        return limit.end() ? new HandlerTimeoutException(timeout, failure) : failure;
    }

    private Optional<Duration> afterFailure(Job job, ReceivedMessage<T> message, Throwable failure) {
        Observers observers = services.observers();
        observers.onDispatchError(message, failure);
        Optional<Duration> wait = services.scheduler().adapt(options.retry()).next(job.attempt(), failure);
        if (wait.isPresent()) {
            observers.onRetry(message, failure, wait.get());
            job.spendAttempt();
            return wait;
        }
        if (options.keepsDeadLetters()) {
            job.giveUp(failure);
            return deadLetter(job, message, failure, false);
        }
        String reason = "Gave up on message %s after attempt %d, and keeps no dead letters: %s"
                .formatted(quote(message.id()), job.attempt(), Failures.message(failure));
        observers.onMessageLost(
                new Loss(message.topic(), message.group(), reason, Optional.of(message), Optional.of(failure)));
        return FINISHED;
    }

    private Optional<Duration> deadLetter(Job job, ReceivedMessage<T> message, Throwable verdict, boolean again) {
        String group = options.group().orElseThrow();
        try {
            if (again) { // The topic or its holding group may have been deleted.
                services.topology().declareDeadLetters(message.topic(), group);
            }
            boolean replayed = job.held().shard().topic().kind() == Destination.Kind.REDELIVERIES;
            EncodedMessage letter = DeadLetterFormat.write(message, replayed, verdict, services.now());
            Futures.join(services.forwarder().send(services.names().deadLetters(message.topic(), group), letter));
        } catch (InterruptedException | RuntimeException e) {
            return brokerFailed(job, message, e);
        }
        services.observers().onDeadLetter(message, verdict);
        return FINISHED;
    }

    /** The engine could not do its own part, which costs the message no attempt. */
    private Optional<Duration> brokerFailed(Job job, Message<T> message, Exception failure) {
        if (!job.isCutOff()) {
            services.observers().onDispatchError(message, failure);
        }
        return AFTER_A_MOMENT;
    }
}

package dev.waybill.core.handle;

import static dev.waybill.spi.Text.quote;

import dev.waybill.Expiry;
import dev.waybill.MessageExpiredException;
import dev.waybill.MessagingObserver;
import dev.waybill.Receipt;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.core.runtime.Failures;
import dev.waybill.core.runtime.Futures;
import dev.waybill.core.runtime.Observers;
import dev.waybill.core.topology.Ladder;
import dev.waybill.core.wire.DeadLetterFormat;
import dev.waybill.core.wire.ReceivedMessage;
import dev.waybill.spi.Destination;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * What becomes of a message that has failed or expired: another attempt, here or through the broker, a dead letter, or
 * nothing. A message that is sent elsewhere is settled only once that is confirmed, and holds its key until then.
 */
final class Fates {
    private static final Duration AFTER_A_MOMENT = Duration.ofSeconds(1);

    private final Services services;
    private final SubscribeOptions options;
    private final RetryPolicy retry;
    private final Observers observers;

    Fates(Services services, SubscribeOptions options) {
        this.services = services;
        this.options = options;
        this.retry = services.scheduler().adapt(options.retry());
        this.observers = services.observers();
    }

    /** Disposes of a stale message, and returns whether it was one. */
    boolean expire(Attempt<?> attempt) {
        Expiry expiry = options.expiry();
        if (expiry.maxAge().isEmpty() && !attempt.job().held().mayExpire()) {
            return false;
        }
        ReceivedMessage<?> message = attempt.message();
        Instant now = services.now();
        if (!message.isStale(expiry, now)) {
            return false;
        }
        Duration age = message.age(now);
        if (expiry.drops() || !options.keepsDeadLetters()) {
            observers.onTtlExpired(message, age, expiry.listener());
            attempt.job().finish();
        } else {
            deadLetter(attempt, new MessageExpiredException(age));
        }
        return true;
    }

    void afterFailure(Attempt<?> attempt, Throwable failure) {
        ReceivedMessage<?> message = attempt.message();
        Optional<Duration> wait = retry.next(message.attempt(), failure);
        if (wait.isPresent() && retry.waitsOnBroker(message.attempt())) {
            retryDurably(attempt, failure, wait.get());
        } else if (wait.isPresent()) {
            observers.onRetry(message, failure, wait.get());
            attempt.job().spendAttempt();
            attempt.job().rest(wait.get());
        } else if (options.keepsDeadLetters()) {
            deadLetter(attempt, failure);
        } else {
            String reason = "Gave up on message %s after attempt %d, and keeps no dead letters: %s"
                    .formatted(quote(message.id()), message.attempt(), Failures.message(failure));
            observers.onMessageLost(new MessagingObserver.Loss(
                    message.topic(), message.group(), reason, Optional.of(message), Optional.of(failure)));
            attempt.job().finish();
        }
    }

    private void retryDurably(Attempt<?> attempt, Throwable failure, Duration wait) {
        ReceivedMessage<?> message = attempt.message();
        Ladder ladder =
                services.names().retries(message.topic(), options.group().orElseThrow());
        Instant due = services.now().plus(wait);
        send(
                attempt,
                () -> services.postponer().send(ladder, DeadLetterFormat.retry(message), due),
                () -> observers.onRetry(message, failure, wait));
    }

    private void deadLetter(Attempt<?> attempt, Throwable verdict) {
        ReceivedMessage<?> message = attempt.message();
        Destination letters =
                services.names().deadLetters(message.topic(), options.group().orElseThrow());
        send(
                attempt,
                () -> services.forwarder().send(letters, DeadLetterFormat.write(message, verdict, services.now())),
                () -> observers.onDeadLetter(message, verdict));
    }

    /** Sends a copy now, and on each later go until the broker has confirmed one. */
    private void send(Attempt<?> attempt, Supplier<CompletableFuture<Receipt>> copy, Runnable confirmed) {
        Runnable duty = () -> {
            try {
                Futures.join(copy.get());
            } catch (InterruptedException | RuntimeException e) {
                brokerFailed(attempt, e);
                return;
            }
            confirmed.run();
            attempt.job().finish();
        };
        attempt.job().owe(duty);
        duty.run();
    }

    /** The engine could not do its own part, which costs the message no attempt. */
    void brokerFailed(Attempt<?> attempt, Exception failure) {
        if (!attempt.job().isCutOff()) {
            observers.onDispatchError(attempt.message(), failure);
        }
        attempt.job().rest(AFTER_A_MOMENT);
    }
}

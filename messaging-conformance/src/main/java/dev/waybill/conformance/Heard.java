package dev.waybill.conformance;

import dev.waybill.Message;
import dev.waybill.MessagingObserver;
import dev.waybill.MessagingObserver.Loss;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** What one instance's observer has heard. */
final class Heard implements MessagingObserver {
    final Queue<Throwable> errors = new ConcurrentLinkedQueue<>();
    final Queue<Duration> retryDelays = new ConcurrentLinkedQueue<>();
    final Queue<Message<?>> deadLetters = new ConcurrentLinkedQueue<>();
    final Queue<Loss> losses = new ConcurrentLinkedQueue<>();

    @Override
    public void onDispatchError(Message<?> message, Throwable error) {
        errors.add(error);
    }

    @Override
    public void onRetry(Message<?> message, Throwable error, Duration delay) {
        retryDelays.add(delay);
    }

    @Override
    public void onDeadLetter(Message<?> message, Throwable error) {
        deadLetters.add(message);
    }

    @Override
    public void onMessageLost(Loss loss) {
        losses.add(loss);
    }
}

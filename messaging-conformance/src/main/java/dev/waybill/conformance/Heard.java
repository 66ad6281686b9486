package dev.waybill.conformance;

import dev.waybill.Circuit;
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
    final Queue<Message<?>> expired = new ConcurrentLinkedQueue<>();
    final Queue<Circuit> circuits = new ConcurrentLinkedQueue<>();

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
    public void onTtlExpired(Message<?> message, Duration age) {
        expired.add(message);
    }

    @Override
    public void onCircuitChange(Circuit circuit) {
        circuits.add(circuit);
    }

    @Override
    public void onMessageLost(Loss loss) {
        losses.add(loss);
    }
}

package dev.waybill.core.runtime;

import dev.waybill.Circuit;
import dev.waybill.Message;
import dev.waybill.MessagingObserver;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Logs each event and tells the application's observers of it, whatever they throw. */
public final class Observers implements MessagingObserver {
    private static final Logger LOG = LoggerFactory.getLogger(Observers.class);

    private final ThrottledLog failures = new ThrottledLog(Observers.class, Level.WARN);
    private final ThrottledLog deadLetters = new ThrottledLog(Observers.class, Level.WARN);
    private final ThrottledLog circuits = new ThrottledLog(Observers.class, Level.WARN);
    private final ThrottledLog losses = new ThrottledLog(Observers.class, Level.ERROR);
    private final List<MessagingObserver> observers;
    private final Executor inOrder;

    /** Wraps the application's observers. */
    public Observers(List<MessagingObserver> observers, Executor threads) {
        this.observers = List.copyOf(observers);
        this.inOrder = new TaskQueue(threads, 1);
    }

    /** Runs a report that a receiver's thread must not wait for. */
    public void later(Consumer<MessagingObserver> report) {
        inOrder.execute(() -> report.accept(this));
    }

    @Override
    public void onDispatchError(Message<?> message, Throwable error) {
        failures.write(
                () -> "Attempt %d at %s failed: %s".formatted(message.attempt(), message, Failures.stack(error)));
        tell(observer -> observer.onDispatchError(message, error));
    }

    @Override
    public void onRetry(Message<?> message, Throwable error, Duration delay) {
        LOG.debug("Retrying {} in {}", message, delay);
        tell(observer -> observer.onRetry(message, error, delay));
    }

    @Override
    public void onDeadLetter(Message<?> message, Throwable error) {
        deadLetters.write(() ->
                "Dead-lettered %s after attempt %d: %s".formatted(message, message.attempt(), Failures.message(error)));
        tell(observer -> observer.onDeadLetter(message, error));
    }

    /** Reports a dropped message to its subscription's listener, or else to the observers. */
    public void onTtlExpired(Message<?> message, Duration age, Optional<BiConsumer<Message<?>, Duration>> listener) {
        LOG.debug("Dropped {}, which had expired at the age of {}", message, age);
        listener.ifPresentOrElse(
                own -> guard(own, () -> own.accept(message, age)),
                () -> tell(observer -> observer.onTtlExpired(message, age)));
    }

    @Override
    public void onCircuitChange(Circuit circuit) {
        circuits.write(() -> "The circuit of %s on %s, partition %d, is %s."
                .formatted(
                        circuit.group().orElse("a broadcast"), circuit.topic(), circuit.partition(), circuit.state()));
        tell(observer -> observer.onCircuitChange(circuit));
    }

    @Override
    public void onMessageLost(Loss loss) {
        losses.write(() ->
                "Lost on %s for %s: %s".formatted(loss.topic(), loss.group().orElse("a broadcast"), loss.reason()));
        tell(observer -> observer.onMessageLost(loss));
    }

    @Override
    public void onRebalance(Rebalance rebalance) {
        LOG.debug("{}", rebalance);
        tell(observer -> observer.onRebalance(rebalance));
    }

    private void tell(Consumer<MessagingObserver> event) {
        observers.forEach(observer -> guard(observer, () -> event.accept(observer)));
    }

    private void guard(Object observer, Runnable report) {
        try {
            report.run();
        } catch (Throwable e) {
            failures.write(() ->
                    "The observer %s threw: %s".formatted(observer.getClass().getName(), Failures.stack(e)));
        }
    }
}

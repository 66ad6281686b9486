package dev.waybill.memory.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Circuit;
import dev.waybill.Message;
import dev.waybill.MessageHandler;
import dev.waybill.MessagingObserver;
import dev.waybill.Topic;
import dev.waybill.memory.InMemoryBroker;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;

/** A test broker with a record of what its observer heard, and of when things happened on its clock. */
final class Timeline implements AutoCloseable, MessagingObserver {
    final List<Message<?>> deadLetters = new CopyOnWriteArrayList<>();
    final List<Duration> retries = new CopyOnWriteArrayList<>();
    final List<Throwable> errors = new CopyOnWriteArrayList<>();
    final List<Loss> losses = new CopyOnWriteArrayList<>();
    /** Each change of a circuit, as {@code OPEN@1000}. */
    final List<String> circuits = new CopyOnWriteArrayList<>();
    /** Whatever was noted, each with its time in milliseconds, as {@code what@1000}. */
    final List<String> notes = new CopyOnWriteArrayList<>();

    final InMemoryBroker broker = InMemoryBroker.create(builder -> builder.observer(this));
    final Instant start = broker.now();

    Duration elapsed() {
        return Duration.between(start, broker.now());
    }

    void note(Object what) {
        notes.add(stamped(what));
    }

    /** Notes an attempt, as {@code payload#1@1000}. */
    void noteAttempt(Message<?> message) {
        note(message.payload() + "#" + message.attempt());
    }

    /** A handler that notes each attempt, and fails it if the test says so. */
    <T> MessageHandler<T> failingIf(Predicate<Message<T>> fails) {
        return message -> {
            noteAttempt(message);
            if (fails.test(message)) {
                throw new IOException("On purpose.");
            }
        };
    }

    void advanceMillis(long millis) {
        broker.advance(Duration.ofMillis(millis));
    }

    /** Checks how much the group {@code g} has not settled, once nothing more can run. */
    void assertLag(Topic<?> topic, long messages) {
        broker.drain();
        assertThat(broker.admin().lag(topic.name(), "g").total()).hasValue(messages);
    }

    List<Object> deadPayloads() {
        return deadLetters.stream().<Object>map(Message::payload).toList();
    }

    private String stamped(Object what) {
        return what + "@" + elapsed().toMillis();
    }

    @Override
    public void onDeadLetter(Message<?> message, Throwable error) {
        deadLetters.add(message);
    }

    @Override
    public void onRetry(Message<?> message, Throwable error, Duration delay) {
        retries.add(delay);
    }

    @Override
    public void onDispatchError(Message<?> message, Throwable error) {
        errors.add(error);
    }

    @Override
    public void onMessageLost(Loss loss) {
        losses.add(loss);
    }

    @Override
    public void onTtlExpired(Message<?> message, Duration age) {
        note(message.payload() + " dropped at the age of " + age.toMillis());
    }

    @Override
    public void onCircuitChange(Circuit circuit) {
        circuits.add(stamped(circuit.state()));
    }

    @Override
    public void close() {
        broker.close();
    }
}

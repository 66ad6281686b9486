package dev.waybill.conformance;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Message;
import dev.waybill.MessageHandler;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A handler that keeps its messages. */
final class Inbox<T> implements MessageHandler<T> {
    private final Rig rig;
    private final Queue<Message<T>> messages = new ConcurrentLinkedQueue<>();
    private final Map<Message<T>, Instant> arrivals = new ConcurrentHashMap<>();

    Inbox(Rig rig) {
        this.rig = rig;
    }

    @Override
    public void handle(Message<T> message) {
        arrivals.put(message, Instant.now());
        messages.add(message);
    }

    /** A handler that keeps each message here and then fails. */
    MessageHandler<T> failing() {
        return message -> {
            handle(message);
            throw new IOException("Always.");
        };
    }

    /** When one of its messages came. */
    Instant arrival(Message<T> message) {
        return requireNonNull(arrivals.get(message));
    }

    List<Message<T>> messages() {
        return List.copyOf(messages);
    }

    List<T> payloads() {
        return messages.stream().map(Message::payload).toList();
    }

    /** Waits for at least that many messages, and returns all there are. */
    List<Message<T>> await(int count) {
        rig.eventually(
                () -> assertThat(messages.size()).as("messages delivered").isGreaterThanOrEqualTo(count));
        return messages();
    }

    Message<T> awaitFirst() {
        return await(1).get(0);
    }

    /** Waits for a payload, and returns the first message with it. */
    Message<T> awaitPayload(T payload) {
        rig.eventually(() -> assertThat(payloads()).as("payloads delivered").contains(payload));
        return messages().get(payloads().indexOf(payload));
    }
}

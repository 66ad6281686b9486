package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Message;
import dev.waybill.MessageHandler;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A handler that keeps its messages. */
final class Inbox<T> implements MessageHandler<T> {
    private final Rig rig;
    private final Queue<Message<T>> messages = new ConcurrentLinkedQueue<>();

    Inbox(Rig rig) {
        this.rig = rig;
    }

    @Override
    public void handle(Message<T> message) {
        messages.add(message);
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

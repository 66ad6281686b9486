package dev.waybill.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Message;
import dev.waybill.MessageHandler;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A handler that keeps what it gets. */
final class Seen implements MessageHandler<String> {
    private final Queue<Message<String>> messages = new ConcurrentLinkedQueue<>();

    @Override
    public void handle(Message<String> message) {
        messages.add(message);
    }

    List<String> payloads() {
        return messages.stream().map(Message::payload).toList();
    }

    /** Waits for that many, and returns all that have come. */
    List<String> await(int count) {
        Fixture.eventually(() -> assertThat(messages.size()).as("messages").isGreaterThanOrEqualTo(count));
        return payloads();
    }

    Message<String> first() {
        await(1);
        return messages.element();
    }
}

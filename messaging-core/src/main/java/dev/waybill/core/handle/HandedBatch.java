package dev.waybill.core.handle;

import static java.util.Objects.requireNonNull;

import dev.waybill.Batch;
import dev.waybill.ConfigurationException;
import dev.waybill.Message;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * The batch that a handler sees.
 *
 * @param <T> the payload type
 */
final class HandedBatch<T> implements Batch<T> {
    private final List<Attempt<T>> attempts;
    private final List<Message<T>> messages;
    private final IdentityHashMap<Message<?>, Attempt<T>> byMessage = new IdentityHashMap<>();

    HandedBatch(List<Attempt<T>> attempts) {
        this.attempts = List.copyOf(attempts);
        this.messages = attempts.stream()
                .<Message<T>>map(attempt -> requireNonNull(attempt.handed))
                .toList();
    }

    @Override
    public List<Message<T>> messages() {
        return messages;
    }

    @Override
    public synchronized void markDone(Message<?> message) {
        for (int i = byMessage.size(); i < messages.size(); i++) { // Most handlers never mark.
            byMessage.put(messages.get(i), attempts.get(i));
        }
        Attempt<T> attempt = byMessage.get(message);
        if (attempt == null) {
            throw new ConfigurationException("The " + message + " is not in this batch. Mark one of batch.messages().");
        }
        attempt.markedDone = true;
    }

    @Override
    public String toString() {
        return "batch of " + size() + " from " + messages.get(0);
    }
}

package dev.waybill.testservers.servicebus;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** How messages enter a queue or topic: its size limit, duplicate detection and scheduling. */
final class Intake {
    private record Held(Content content, Timeline.Timer timer) {}

    private final Entity entity;
    private final Map<Long, Held> held = new HashMap<>();
    private final Set<Object> recentIds = new HashSet<>();
    private long heldBytes;
    private long lastSequence;
    private long sizeLimit = Long.MAX_VALUE;

    Intake(Entity entity) {
        this.entity = entity;
    }

    void checkOpen() {
        if (entity.description.kind == Description.Kind.SUBSCRIPTION) {
            throw Refusal.Reason.NOT_ALLOWED.because(
                    "Messages cannot be sent to the subscription '" + entity.path + "'.");
        }
        if (!entity.description.canSend) {
            throw entity.disabled();
        }
    }

    /** Takes all of the messages or none, and returns the numbers by which the scheduled ones can be cancelled. */
    List<Long> accept(List<Content> messages) {
        checkOpen();
        long size = bytes();
        for (Content message : messages) {
            size += message.size();
            if (entity.description.requiresSession && message.sessionId() == null) {
                throw Refusal.Reason.NOT_ALLOWED.because(
                        "'" + entity.path + "' requires sessions, and a message has no session id.");
            }
        }
        long limit = Math.min(sizeLimit, entity.description.maxBytes);
        if (size > limit) {
            throw Refusal.Reason.QUOTA_EXCEEDED.because(
                    "The maximum entity size of " + limit + " bytes has been reached for '" + entity.path + "'.");
        }
        List<Long> numbers = new ArrayList<>(messages.size());
        for (Content message : messages) {
            long number = ++lastSequence;
            numbers.add(number);
            if (!isDuplicate(message)) {
                take(number, message);
            }
        }
        return numbers;
    }

    void cancel(long number) {
        if (!held.containsKey(number)) {
            throw Refusal.Reason.MESSAGE_NOT_FOUND.because("No scheduled message has the number " + number + ".");
        }
        unhold(number);
    }

    /** Drops every scheduled message. */
    void clear() {
        List.copyOf(held.keySet()).forEach(this::unhold);
    }

    int scheduled() {
        return held.size();
    }

    /** What counts against the size limit. */
    long bytes() {
        return entity.bytes() + heldBytes;
    }

    void limitSize(long bytes) {
        sizeLimit = bytes;
    }

    private void take(long number, Content message) {
        long delay = message.delay();
        if (delay <= 0) {
            enqueue(message);
        } else {
            heldBytes += message.size();
            // Both clocks drop the fractions of a millisecond, which must not make it early.
            held.put(number, new Held(message, entity.timeline.after(delay + 1, () -> enqueue(unhold(number)))));
        }
    }

    private Content unhold(long number) {
        Held message = requireNonNull(held.remove(number));
        message.timer().cancel();
        heldBytes -= message.content().size();
        return message.content();
    }

    private void enqueue(Content message) {
        entity.touch();
        entity.enqueue(message, message.timeToLive());
    }

    private boolean isDuplicate(Content message) {
        Object id = message.properties.getMessageId();
        if (entity.description.duplicateWindow == 0 || id == null) {
            return false;
        }
        if (!recentIds.add(id)) {
            return true;
        }
        entity.timeline.after(entity.description.duplicateWindow, () -> recentIds.remove(id));
        return false;
    }
}

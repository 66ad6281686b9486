package dev.waybill.memory.transport;

import static dev.waybill.spi.Text.quote;

import dev.waybill.spi.Destination;
import dev.waybill.spi.Frame;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicLong;

/** The broker: its topics, within a capacity. When it is full it refuses, and drops nothing unsettled. */
final class MemoryServer {
    static final int DEFAULT_MAX_MESSAGE_BYTES = 1 << 20;

    private final ConcurrentMap<String, MemoryTopic> topics = new ConcurrentHashMap<>();
    private final AtomicLong bytes = new AtomicLong();
    private final long capacity;
    private final int maxMessageBytes;
    private final Surroundings surroundings;

    MemoryServer(long capacity, int maxMessageBytes, Surroundings surroundings) {
        this.capacity = capacity;
        this.maxMessageBytes = maxMessageBytes;
        this.surroundings = surroundings;
    }

    static long defaultCapacity() {
        return Runtime.getRuntime().maxMemory() / 4;
    }

    Surroundings surroundings() {
        return surroundings;
    }

    MemoryTopic topic(Destination topic, boolean create) {
        MemoryTopic found = create
                ? topics.computeIfAbsent(
                        topic.name(), name -> new MemoryTopic(topic, maxMessageBytes, bytes, surroundings))
                : topics.get(topic.name());
        if (found == null) {
            throw new TransportException(Fault.MISSING, "The memory broker has no topic " + quote(topic.name()) + ".");
        }
        return found;
    }

    /** Makes room for a message by dropping history, or throws. */
    void admit(MemoryTopic topic, Frame message) {
        if (!fits(message) && !topic.holdsDeadLetters()) {
            topics.values().forEach(each -> each.trim(0));
            if (!fits(message)) {
                throw new TransportException(
                        Fault.UNAVAILABLE,
                        "The memory broker is full, with %d bytes that are not settled. Let its groups catch up, or raise its capacity option."
                                .formatted(bytes.get()));
            }
        }
    }

    private boolean fits(Frame message) {
        return bytes.get() + Entry.weight(message) <= capacity;
    }
}

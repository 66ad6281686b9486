package dev.waybill.memory.transport;

import static dev.waybill.spi.Text.quote;

import dev.waybill.spi.Destination;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
            throw missing("topic", topic.name());
        }
        return found;
    }

    static TransportException missing(String what, String name) {
        return new TransportException(Fault.MISSING, "The memory broker has no " + what + " " + quote(name) + ".");
    }

    Set<String> names() {
        return topics.keySet();
    }

    void delete(Destination topic) {
        MemoryTopic found = topic(topic, false);
        topics.remove(topic.name(), found);
        found.delete();
    }

    /** Stores all or none: whatever could refuse one comes before the first is stored. */
    void storeAll(Map<Destination, List<Parcel>> sends) {
        List<Runnable> appends = new ArrayList<>();
        long weight = sends.values().stream()
                .flatMap(List::stream)
                .mapToLong(Entry::weight)
                .sum();
        sends.forEach((destination, parcels) -> {
            MemoryTopic topic = topic(destination, false);
            admit(topic, weight);
            for (Parcel parcel : parcels) {
                int copies = surroundings.copies(destination.name());
                appends.add(() -> parcel.stored(topic.append(parcel, parcel.partition(), copies)));
            }
        });
        appends.forEach(Runnable::run);
    }

    /** Makes room by dropping history, or throws. */
    void admit(MemoryTopic topic, long weight) {
        if (!fits(weight) && !topic.holdsDeadLetters()) {
            topics.values().forEach(each -> each.trim(0));
            if (!fits(weight)) {
                throw new TransportException(
                        Fault.UNAVAILABLE,
                        "The memory broker is full, with %d bytes that are not settled. Let its groups catch up, or raise its capacity option."
                                .formatted(bytes.get()));
            }
        }
    }

    private boolean fits(long weight) {
        return bytes.get() + weight <= capacity;
    }
}

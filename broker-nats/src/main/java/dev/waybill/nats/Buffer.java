package dev.waybill.nats;

import dev.waybill.Window;
import dev.waybill.spi.Delivery;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;

/** What has been fetched for one shard and not yet returned, and how much more may be. */
final class Buffer {
    private static final int MOST_MESSAGES = 2_000;

    /** Keeps a process's pulls well below the 64 MiB at which the server drops a connection as slow. */
    private static final long MOST_BYTES = 4 << 20;

    private final Deque<NatsDelivery> ready = new ArrayDeque<>();
    private final Window window;
    private int shards = 1;

    /** The size of the largest recent message, or 0 before the first. */
    private long largest;

    Buffer(Window window) {
        this.window = window;
    }

    /** Sets how many shards the window's bytes are spread over. */
    void shareAmong(int count) {
        shards = count;
    }

    long bytes() {
        return Math.max(1, Math.min(window.bytes() / 2, MOST_BYTES) / shards);
    }

    /** How many messages may be buffered or on their way. Sizes are unknown at first, so it starts at one. */
    int messages() {
        return messages(Math.min(window.messages() / 2, MOST_MESSAGES));
    }

    /** As many of {@code most} as fit in the bytes, and at least one. */
    int messages(int most) {
        return (int) Math.max(1, Math.min(most, largest == 0 ? 1 : bytes() / largest));
    }

    /** Notes a message's size. One large message is forgotten over a few hundred small ones. */
    void measure(NatsDelivery delivery) {
        largest = Math.max(delivery.wireSize(), largest - largest / 32);
    }

    void add(NatsDelivery delivery) {
        ready.add(delivery);
    }

    int size() {
        return ready.size();
    }

    Collection<NatsDelivery> contents() {
        return ready;
    }

    /** Moves the oldest out: one if there is any, and no more than the limits allow. */
    void moveTo(List<Delivery> out, int most) {
        long bytes = bytes();
        for (int left = Math.min(most, Math.max(1, window.messages() / 2));
                left > 0 && bytes > 0 && !ready.isEmpty();
                left--) {
            NatsDelivery next = ready.remove();
            bytes -= next.wireSize();
            out.add(next);
        }
    }
}

package dev.waybill.benchmarks;

import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The messages of one round, on a topic of their own.
 *
 * @param keys how many keys they go round, or 0 on an unkeyed topic
 * @param first the number of the first
 * @param bytes the size of each one's JSON, give or take a few digits
 */
public record Load(String topic, int messages, int keys, int bytes, int first) {
    /** The partitions of every topic that has any. */
    public static final int PARTITIONS = 8;

    /** The group that consumes. */
    public static final String GROUP = "bench";

    private static final int BYTES_WITHOUT_NOTE = 108;

    /** Whether the topic is keyed. */
    public boolean keyed() {
        return keys > 0;
    }

    Load on(String other) {
        return new Load(other, messages, keys, bytes, first);
    }

    Load firstOnly() {
        return new Load(topic, 1, keys, bytes, first);
    }

    /** All but the first order. */
    Load rest() {
        return new Load(topic, messages - 1, keys, bytes, first + 1);
    }

    /** The orders, made as they are asked for. */
    public Iterable<Order> orders() {
        String note = "x".repeat(Math.max(0, bytes - BYTES_WITHOUT_NOTE));
        List<String> customers = IntStream.range(0, Math.max(1, keys))
                .mapToObj(key -> "c-" + key)
                .toList();
        return () -> new Iterator<>() {
            private int next;

            @Override
            public boolean hasNext() {
                return next < messages;
            }

            @Override
            public Order next() {
                int number = first + next++;
                return new Order(number, customers.get(number % customers.size()), "sku-4711", 3, 12_950, "EUR", note);
            }
        };
    }
}

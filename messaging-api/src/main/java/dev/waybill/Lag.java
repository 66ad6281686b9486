package dev.waybill;

import java.util.Collections;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;

/**
 * How much of a topic a group has not settled, leaving out delayed, retried and dead messages. It is an estimate while
 * the group runs.
 *
 * @param partitions the messages by partition, or all under 0 where the broker counts only the whole; empty where the
 *     broker cannot count
 */
public record Lag(Map<Integer, Long> partitions) {
    /** Copies the map, in order. */
    public Lag {
        partitions = Collections.unmodifiableMap(new TreeMap<>(partitions));
    }

    /** The sum; empty where the broker cannot count. */
    public OptionalLong total() {
        return partitions.values().stream().mapToLong(Long::longValue).reduce(Long::sum);
    }
}

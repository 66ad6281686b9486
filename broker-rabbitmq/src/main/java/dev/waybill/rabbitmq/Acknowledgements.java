package dev.waybill.rabbitmq;

import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.OptionalLong;
import java.util.TreeSet;

/**
 * One channel's messages between being taken and being acknowledged. Not thread-safe.
 *
 * <p>One command acknowledges everything up to a tag, and costs the server what a single acknowledgement does. Handlers
 * finish slightly out of order, so a message that is ahead of an unfinished one waits a moment for it. Tags go out in
 * ascending order, which is each key's order.
 */
final class Acknowledgements {
    private static final long WAIT_NANOS = Duration.ofMillis(20).toNanos();

    /** When each unfinished message arrived, by tag, oldest first. */
    private final Map<Long, Long> unfinished = new LinkedHashMap<>();

    private final NavigableSet<Long> finished = new TreeSet<>();
    private long waitingSince;

    /** Where acknowledgements go. */
    interface Commands {
        void ack(long tag, boolean andAllBefore) throws IOException;
    }

    /** Tags are taken in ascending order. */
    void take(long tag, long arrivedAt) {
        unfinished.put(tag, arrivedAt);
    }

    void finish(long tag, long now) {
        waitingSince = finished.isEmpty() ? now : waitingSince;
        unfinished.remove(tag);
        finished.add(tag);
    }

    int unfinished() {
        return unfinished.size();
    }

    int unacknowledged() {
        return unfinished.size() + finished.size();
    }

    /** When the oldest unfinished message arrived. */
    OptionalLong oldestArrival() {
        return unfinished.values().stream().mapToLong(Long::longValue).findFirst();
    }

    /**
     * Sends what is due.
     *
     * @param mostWaiting how many may go on waiting for an earlier message
     */
    void send(Commands channel, int mostWaiting, long now) throws IOException {
        if (finished.isEmpty()) {
            return;
        }
        long firstUnfinished = unfinished.isEmpty()
                ? Long.MAX_VALUE
                : unfinished.keySet().iterator().next();
        NavigableSet<Long> prefix = finished.headSet(firstUnfinished, false);
        if (!prefix.isEmpty()) {
            channel.ack(prefix.last(), true);
            prefix.clear();
            waitingSince = now;
        }
        if (finished.size() > mostWaiting || now - waitingSince > WAIT_NANOS) {
            for (long tag : finished) {
                channel.ack(tag, false);
            }
            finished.clear();
        }
    }
}

package dev.waybill.memory.transport;

import static java.util.Objects.requireNonNull;

import dev.waybill.StartAt;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One partition's messages by offset. Guarded by its topic. */
final class Log {
    private final List<@Nullable Entry> entries = new ArrayList<>();
    private long base;
    private long start;

    /** The oldest offset held. */
    long start() {
        return start;
    }

    /** The next offset to be used. */
    long end() {
        return base + entries.size();
    }

    Entry get(long offset) {
        return requireNonNull(entries.get((int) (offset - base)));
    }

    void append(Entry entry) {
        entries.add(entry);
    }

    Entry removeOldest() {
        Entry oldest = get(start);
        entries.set((int) (start++ - base), null);
        if (start - base > entries.size() / 2) {
            entries.subList(0, (int) (start - base)).clear();
            base = start;
        }
        return oldest;
    }

    long offsetOf(StartAt position) {
        if (position instanceof StartAt.Time at) {
            Instant from = at.time().truncatedTo(ChronoUnit.MILLIS);
            return LongStream.range(start, end())
                    .filter(offset ->
                            !Instant.ofEpochMilli(get(offset).timestamp()).isBefore(from))
                    .findFirst()
                    .orElse(end());
        }
        return position.equals(StartAt.earliest()) ? start : end();
    }
}

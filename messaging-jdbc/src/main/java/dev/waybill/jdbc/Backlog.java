package dev.waybill.jdbc;

import dev.waybill.jdbc.OutboxTable.Entry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * The rows that one look at the outbox found, handed out in batches.
 *
 * <p>A look starts at the front of the table, since a transaction may commit after others with higher ids, and a
 * snapshot that shows a row shows all that must go before it. But the front is where the dead rows lie until the
 * database clears them. So one look serves many batches, and that walk is seldom paid for.
 */
final class Backlog {
    static final int SHORTEST_LOOK = 8_000;
    static final int LONGEST_LOOK = 128_000;
    static final int BATCH_ROWS = 1_000;
    static final int BATCH_BYTES = 4 << 20;

    private final Deque<Entry> entries = new ArrayDeque<>();
    private int lookRows = SHORTEST_LOOK;

    /** How many rows the next look should ask for. That grows while looks come back full and are used up. */
    int lookRows() {
        return lookRows;
    }

    void fill(List<Entry> found) {
        entries.addAll(found);
        lookRows = found.size() < lookRows ? SHORTEST_LOOK : Math.min(4 * lookRows, LONGEST_LOOK);
    }

    boolean isEmpty() {
        return entries.isEmpty();
    }

    /** The ids of the next batch. It is full once it has reached either limit. */
    List<Long> nextBatch() {
        List<Long> ids = new ArrayList<>();
        for (long bytes = 0; !entries.isEmpty() && ids.size() < BATCH_ROWS && bytes < BATCH_BYTES; ) {
            Entry entry = entries.remove();
            ids.add(entry.id());
            bytes += entry.bytes();
        }
        return ids;
    }

    /** Forgets the rest, which must not pass a row that was left behind. */
    void clear() {
        entries.clear();
        lookRows = SHORTEST_LOOK;
    }
}

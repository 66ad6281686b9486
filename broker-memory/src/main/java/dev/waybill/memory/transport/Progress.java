package dev.waybill.memory.transport;

import java.util.BitSet;

/** What one group has acknowledged of one partition, and how far its owner has read. Guarded by the topic. */
final class Progress {
    private static final int REBASE_AFTER = 1 << 16;

    private BitSet acknowledged = new BitSet();
    private long base;
    private long floor;
    private long cursor;

    Progress(long start) {
        base = start;
        floor = start;
        cursor = start;
    }

    /** The oldest offset that is not acknowledged. */
    long floor() {
        return floor;
    }

    void acknowledge(long offset) {
        if (offset >= floor) {
            acknowledged.set((int) (offset - base));
            floor = unacknowledgedFrom(floor);
            if (floor - base >= REBASE_AFTER) {
                acknowledged = acknowledged.get((int) (floor - base), acknowledged.length());
                base = floor;
            }
        }
    }

    /** How many offsets before {@code end} are not acknowledged. */
    long unacknowledged(long end) {
        return end - base - acknowledged.cardinality();
    }

    long unacknowledgedFrom(long offset) {
        return base + acknowledged.nextClearBit((int) (Math.max(offset, floor) - base));
    }

    /** The next offset for the owner, which may be the log's end. */
    long peek() {
        cursor = unacknowledgedFrom(cursor);
        return cursor;
    }

    void advance() {
        cursor++;
    }

    /** Has a new owner read again whatever is unacknowledged. */
    void rewind() {
        cursor = floor;
    }
}

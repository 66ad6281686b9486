package dev.waybill.kafka;

import java.util.Arrays;

/**
 * The unfinished offsets of one partition, which are taken in order and finished in any. They form a linked list in
 * primitive arrays, so each step takes constant time, and a stuck message costs one slot however far the rest have run.
 * Not thread-safe.
 */
final class OffsetTracker {
    /** What {@link #take} returns for an offset that is finished already. It is also the slot that closes the ring. */
    static final int NONE = 0;

    private static final long FREE = -1;

    private long[] offsets = new long[64];
    private int[] later = new int[64];
    private int[] earlier = new int[64];
    private int slotsUsed = 1;
    private int firstFree = NONE;
    private int count;

    /** The first of the predecessor's unfinished offsets that has not been read again. */
    private int awaited;
    /** Every offset below this is finished, or is in the list. */
    private long known;
    /** No message at or above this is finished. */
    private long finishedEnd;

    private long version;

    OffsetTracker(Progress inherited) {
        inherited.unfinished().forEach(this::append);
        awaited = later[NONE];
        known = inherited.end();
        finishedEnd = inherited.end();
    }

    /** Whether the progress could still be stored after taking that many more, from {@code first} to {@code last}. */
    boolean hasRoom(int more, long first, long last) {
        return last < known
                || Progress.fits(count + more, last + 1 - (count == 0 ? first : Math.min(first, offsets[later[NONE]])));
    }

    /** Takes the next record that was read, and returns its slot, or {@link #NONE} if it must be skipped. */
    int take(long offset) {
        if (awaited != NONE) {
            skipTo(offset);
        }
        if (offset >= known) {
            known = offset + 1;
            return append(offset);
        }
        if (awaited == NONE || offsets[awaited] != offset) {
            return NONE;
        }
        int slot = awaited;
        awaited = later[slot];
        return slot;
    }

    /** Notes that no record is left to read below the offset: the rest were aborted, compacted or markers. */
    void skipTo(long offset) {
        while (awaited != NONE && offsets[awaited] < offset) {
            int vanished = awaited;
            awaited = later[vanished];
            finish(vanished, offsets[vanished]);
        }
        if (offset > known) {
            known = offset;
            version++;
        }
    }

    /** Finishes what was taken. Doing so again changes nothing. */
    void finish(int slot, long offset) {
        if (offsets[slot] != offset) {
            return;
        }
        later[earlier[slot]] = later[slot];
        earlier[later[slot]] = earlier[slot];
        offsets[slot] = FREE;
        later[slot] = firstFree;
        firstFree = slot;
        count--;
        finishedEnd = Math.max(finishedEnd, offset + 1);
        version++;
    }

    /** The lowest offset that is still worth reading. */
    long wanted() {
        return awaited == NONE ? known : offsets[awaited];
    }

    /** A number that grows whenever there is more to commit. */
    long version() {
        return version;
    }

    Progress progress() {
        long[] unfinished = new long[count];
        int size = 0;
        for (int slot = later[NONE]; slot != NONE && offsets[slot] < finishedEnd; slot = later[slot]) {
            unfinished[size++] = offsets[slot];
        }
        if (size == 0) {
            return Progress.at(count == 0 ? known : offsets[later[NONE]]);
        }
        return new Progress(Arrays.copyOf(unfinished, size), finishedEnd);
    }

    private int append(long offset) {
        int slot = firstFree;
        if (slot != NONE) {
            firstFree = later[slot];
        } else {
            slot = slotsUsed++;
            if (slot == offsets.length) {
                offsets = Arrays.copyOf(offsets, 2 * slot);
                later = Arrays.copyOf(later, 2 * slot);
                earlier = Arrays.copyOf(earlier, 2 * slot);
            }
        }
        int last = earlier[NONE];
        offsets[slot] = offset;
        earlier[slot] = last;
        later[slot] = NONE;
        later[last] = slot;
        earlier[NONE] = slot;
        count++;
        return slot;
    }
}

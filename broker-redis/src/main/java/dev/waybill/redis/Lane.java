package dev.waybill.redis;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** How far one receiver has come in one stream. */
final class Lane {
    final int shard;
    final String stream;

    /** The last id that has been taken. */
    String cursor = EntryIds.BEFORE_ALL;

    /** An id up to which the stream is known to have nothing new. */
    String seen = EntryIds.BEFORE_ALL;

    /** Whether the last read reached the end. */
    boolean dry;

    /** Whether other consumers may have pending entries that are due before anything new. */
    boolean recovering;

    /** Entries that have been fetched, and come next. */
    final List<Entry> ready = new ArrayList<>();

    /** Entries that are pending for this receiver and have yet to be fetched. They come after those that are ready. */
    final Deque<Owed> owed = new ArrayDeque<>();

    /** The ids that are finished, and have yet to be sent. */
    final List<String> finished = new ArrayList<>();

    /** A pending entry, and how many times it has been delivered, this time included. */
    record Owed(String id, int deliveries) {}

    Lane(int shard, String stream) {
        this.shard = shard;
        this.stream = stream;
    }

    void advanceTo(String id) {
        cursor = id;
        seen = id;
    }

    /** Whether nothing has to come before new entries. */
    boolean isCurrent() {
        return !recovering && ready.isEmpty() && owed.isEmpty();
    }

    boolean isIdle() {
        return dry && isCurrent();
    }
}

package dev.waybill.redis;

import dev.waybill.Position;
import dev.waybill.StartAt;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Reads entry ids, which are two unsigned 64-bit numbers: {@code milliseconds-sequence}. */
final class EntryIds {
    static final String BEFORE_ALL = "0-0";

    private static final int SEQUENCE_BITS = 20;
    private static final String LAST_SEQUENCE = Long.toUnsignedString(-1);
    private static final Instant END_OF_TIME = Instant.ofEpochMilli(Long.MAX_VALUE);

    private EntryIds() {}

    /** The milliseconds above 20 bits of sequence; null for an id of another producer's making that does not fit. */
    static @Nullable Position position(int partition, String id) {
        int dash = id.indexOf('-');
        long millis = Long.parseUnsignedLong(id, 0, dash, 10);
        long sequence = Long.parseUnsignedLong(id, dash + 1, id.length(), 10);
        boolean fits = millis >>> (Long.SIZE - 1 - SEQUENCE_BITS) == 0 && sequence >>> SEQUENCE_BITS == 0;
        return fits ? new Position(partition, millis << SEQUENCE_BITS | sequence) : null;
    }

    /** The id that has an offset. */
    static String at(long offset) {
        return (offset >>> SEQUENCE_BITS) + "-" + (offset & ((1 << SEQUENCE_BITS) - 1));
    }

    /** The id after which to start, for a first entry at or after an offset. */
    static String before(long offset) {
        return offset > 0 ? at(offset - 1) : BEFORE_ALL;
    }

    static long millis(String id) {
        long millis = Long.parseUnsignedLong(id, 0, id.indexOf('-'), 10);
        return millis < 0 ? Long.MAX_VALUE : millis;
    }

    /** The id after which to start. A script brings one that is past a stream's end back to that end. */
    static String start(StartAt start) {
        Instant time =
                start instanceof StartAt.Time at ? at.time() : start == StartAt.Edge.LATEST ? Instant.MAX : Instant.MIN;
        if (time.isAfter(END_OF_TIME)) {
            return LAST_SEQUENCE + "-" + LAST_SEQUENCE;
        }
        return time.isBefore(Instant.ofEpochMilli(1)) ? BEFORE_ALL : (time.toEpochMilli() - 1) + "-" + LAST_SEQUENCE;
    }
}

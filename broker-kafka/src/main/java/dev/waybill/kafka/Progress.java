package dev.waybill.kafka;

import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.BitSet;
import java.util.stream.LongStream;
import java.util.zip.CRC32;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/**
 * How far a group is in one partition: every offset below {@link #end()} is finished, except the unfinished ones.
 *
 * <p>It is stored as a commit of the lowest unfinished offset, with the rest in the commit's metadata. docs/kafka.md
 * gives that format.
 */
final class Progress {
    /** The default of the broker's {@code offset.metadata.max.bytes}. */
    static final int MAX_METADATA = 4096;

    private static final String PREFIX = "wb1:";
    private static final int HEADER_BYTES = Integer.BYTES + Long.BYTES + 1;
    private static final int MAX_BITS = ((MAX_METADATA - PREFIX.length()) * 3 / 4 - HEADER_BYTES) * 8;
    private static final int MAX_WIDTH = 62;

    private final long[] unfinished;
    private final long end;

    /** Takes over the array, which is ascending, below {@code end}, and {@linkplain #fits fits}. */
    Progress(long[] unfinished, long end) {
        this.unfinished = unfinished;
        this.end = end;
    }

    /** Everything below the offset is finished, and nothing else. */
    static Progress at(long offset) {
        return new Progress(new long[0], offset);
    }

    /**
     * Whether any {@code count} offsets within {@code span} can be stored. What fits still does with a smaller count or
     * span.
     */
    static boolean fits(int count, long span) {
        return mostBits(count, span, width(count, span)) <= MAX_BITS;
    }

    /** Reads a commit. Metadata that Waybill did not write for that very offset is ignored. */
    static Progress of(OffsetAndMetadata commit) {
        String metadata = commit.metadata();
        if (metadata.startsWith(PREFIX) && metadata.length() <= MAX_METADATA) {
            try {
                return decode(commit.offset(), Base64.getUrlDecoder().decode(metadata.substring(PREFIX.length())));
            } catch (IllegalArgumentException corrupt) {
                // Repeating what was finished is safe.
            }
        }
        return at(commit.offset());
    }

    /** The lowest offset that is not finished. */
    long offset() {
        return unfinished.length == 0 ? end : unfinished[0];
    }

    long end() {
        return end;
    }

    LongStream unfinished() {
        return LongStream.of(unfinished);
    }

    /** How many offsets below that one are not finished. */
    long unfinishedBelow(long limit) {
        return unfinished().filter(offset -> offset < limit).count() + Math.max(0, limit - end);
    }

    OffsetAndMetadata toCommit() {
        if (unfinished.length == 0) {
            return new OffsetAndMetadata(end);
        }
        long span = end - offset();
        int width = width(unfinished.length, span);
        BitSet bits = new BitSet();
        int at = 0;
        long next = offset();
        for (long offset : unfinished) {
            long gap = offset - next;
            for (int bit = 0; bit < width; bit++) {
                bits.set(at++, (gap >>> bit & 1) == 1);
            }
            at += (int) (gap >>> width);
            bits.set(at++);
            next = offset + 1;
        }
        byte[] gaps = bits.toByteArray();
        ByteBuffer bytes = ByteBuffer.allocate(HEADER_BYTES + gaps.length);
        bytes.putInt(0).putLong(span).put((byte) width).put(gaps);
        bytes.putInt(0, checksum(offset(), bytes.array()));
        return new OffsetAndMetadata(
                offset(), PREFIX + Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.array()));
    }

    private static Progress decode(long first, byte[] stored) {
        ByteBuffer bytes = ByteBuffer.wrap(stored);
        require(stored.length > HEADER_BYTES && bytes.getInt() == checksum(first, stored));
        long end = first + bytes.getLong();
        int width = bytes.get();
        require(end > first && width >= 0 && width <= MAX_WIDTH);
        BitSet bits = BitSet.valueOf(bytes);
        LongStream.Builder offsets = LongStream.builder();
        long next = first;
        for (int at = 0; at < bits.length(); ) {
            long gap = 0;
            for (int bit = 0; bit < width; bit++) {
                gap |= bits.get(at++) ? 1L << bit : 0;
            }
            long zeros = bits.nextSetBit(at) - (long) at;
            require(zeros >= 0 && zeros <= (end - next) >>> width);
            gap |= zeros << width;
            require(gap < end - next);
            offsets.add(next + gap);
            next += gap + 1;
            at += (int) zeros + 1;
        }
        long[] unfinished = offsets.build().toArray();
        require(unfinished.length > 0 && unfinished[0] == first && fits(unfinished.length, end - first));
        return new Progress(unfinished, end);
    }

    /** The Rice parameter with the best worst case. */
    private static int width(int count, long span) {
        int best = MAX_WIDTH;
        for (int width = MAX_WIDTH - 1; width >= 0; width--) {
            if (mostBits(count, span, width) <= mostBits(count, span, best)) {
                best = width;
            }
        }
        return best;
    }

    /**
     * Each gap takes {@code width + 1} bits and its high part in unary, and the gaps add up to the finished offsets at
     * most.
     */
    private static long mostBits(int count, long span, int width) {
        return count * (width + 1L) + ((span - count) >> width);
    }

    /** It covers the offset too, since tools that move or mirror a commit may keep its metadata. */
    private static int checksum(long offset, byte[] stored) {
        CRC32 crc = new CRC32();
        crc.update(ByteBuffer.allocate(Long.BYTES).putLong(offset).array());
        crc.update(stored, Integer.BYTES, stored.length - Integer.BYTES);
        return (int) crc.getValue();
    }

    private static void require(boolean wellFormed) {
        if (!wellFormed) {
            throw new IllegalArgumentException();
        }
    }
}

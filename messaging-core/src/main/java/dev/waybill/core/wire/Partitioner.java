package dev.waybill.core.wire;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Kafka's rule for a key's partition, used on every broker. */
public final class Partitioner {
    private static final int SEED = 0x9747b28c;
    private static final int MIX = 0x5bd1e995;

    private Partitioner() {}

    /** The key's 32-bit MurmurHash2 without its sign bit, modulo the partition count. */
    public static int partition(byte[] key, int partitions) {
        ByteBuffer bytes = ByteBuffer.wrap(key).order(ByteOrder.LITTLE_ENDIAN);
        int hash = SEED ^ key.length;
        while (bytes.remaining() >= Integer.BYTES) {
            int word = bytes.getInt() * MIX;
            hash = (hash * MIX) ^ ((word ^ (word >>> 24)) * MIX);
        }
        if (bytes.hasRemaining()) {
            for (int shift = 0; bytes.hasRemaining(); shift += Byte.SIZE) {
                hash ^= Byte.toUnsignedInt(bytes.get()) << shift;
            }
            hash *= MIX;
        }
        hash = (hash ^ (hash >>> 13)) * MIX;
        return ((hash ^ (hash >>> 15)) & Integer.MAX_VALUE) % partitions;
    }
}

package dev.waybill.kafka;

import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * The rules for a key's partition, under librdkafka's names. There, those with {@code RANDOM} differ by spreading the
 * messages that have no key, which Waybill always does.
 */
enum Partitioner {
    MURMUR2,
    MURMUR2_RANDOM,
    CONSISTENT,
    CONSISTENT_RANDOM,
    FNV1A,
    FNV1A_RANDOM;

    private static final int FNV_BASIS = 0x811c9dc5;
    private static final int FNV_PRIME = 0x01000193;

    /** The key's partition, or null where the Java producer's own choice is the same. */
    @Nullable
    Integer partition(byte[] key, int partitions) {
        return switch (this) {
            case MURMUR2, MURMUR2_RANDOM -> null;
            case CONSISTENT, CONSISTENT_RANDOM -> (int) (crc32(key) % partitions);
            case FNV1A, FNV1A_RANDOM -> (int) (Math.abs((long) fnv1a(key)) % partitions);
        };
    }

    private static long crc32(byte[] key) {
        CRC32 crc = new CRC32();
        crc.update(key);
        return crc.getValue();
    }

    private static int fnv1a(byte[] key) {
        int hash = FNV_BASIS;
        for (byte each : key) {
            hash = (hash ^ Byte.toUnsignedInt(each)) * FNV_PRIME;
        }
        return hash;
    }
}

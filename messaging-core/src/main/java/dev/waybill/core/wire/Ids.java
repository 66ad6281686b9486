package dev.waybill.core.wire;

import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/** Message ids: UUID version 7, which carries its own time. */
public final class Ids {
    private static final int LENGTH = 36;

    private Ids() {}

    /** A fresh id, with 74 random bits. They make it unique, not secret. */
    public static String next(long millis) {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        long high = millis << 16 | 0x7000 | (random.nextInt() & 0xFFF);
        long low = Long.MIN_VALUE | random.nextLong() >>> 2;
        return new UUID(high, low).toString();
    }

    /** When the id was made, if it is a UUIDv7. */
    static Optional<Instant> time(String id) {
        if (id.length() != LENGTH || id.charAt(14) != '7') {
            return Optional.empty();
        }
        try {
            UUID uuid = UUID.fromString(id);
            return uuid.version() == 7 && uuid.variant() == 2
                    ? Optional.of(Instant.ofEpochMilli(uuid.getMostSignificantBits() >>> 16))
                    : Optional.empty();
        } catch (IllegalArgumentException anotherKindOfId) {
            return Optional.empty();
        }
    }
}

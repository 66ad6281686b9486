package dev.waybill.core.wire;

import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;

/** Message ids: UUID version 7, which carries its own time. */
public final class Ids {
    private static final Pattern V7 =
            Pattern.compile("\\p{XDigit}{8}-\\p{XDigit}{4}-7\\p{XDigit}{3}-[89abAB]\\p{XDigit}{3}-\\p{XDigit}{12}");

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
        return V7.matcher(id).matches()
                ? Optional.of(Instant.ofEpochMilli(UUID.fromString(id).getMostSignificantBits() >>> 16))
                : Optional.empty();
    }
}

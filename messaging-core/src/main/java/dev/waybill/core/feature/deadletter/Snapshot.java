package dev.waybill.core.feature.deadletter;

import dev.waybill.core.wire.DeadLetterFormat;
import dev.waybill.core.wire.Envelope;
import java.time.Duration;
import java.time.Instant;
import java.util.function.LongSupplier;

/** Which dead letters one pass covers: those that were there when it began. */
interface Snapshot {

    /** How many more it covers at most. */
    long left();

    /** Whether it covers this letter, which is then counted off. */
    boolean take(Envelope letter);

    /** Whether to stop waiting, after a spell in which no covered letter came. */
    boolean isExhausted(Duration quiet, long kept);

    /** The oldest letters, as many as the broker counts now. This needs no clock. */
    static Snapshot counted(LongSupplier waiting) {
        return new Snapshot() {
            private long left = waiting.getAsLong();

            @Override
            public long left() {
                return left;
            }

            @Override
            public boolean take(Envelope letter) {
                left = Math.max(-1, left - 1);
                return left >= 0;
            }

            @Override
            public boolean isExhausted(Duration quiet, long kept) {
                return waiting.getAsLong() <= kept; // Another process has taken the rest.
            }
        };
    }

    /** Where the broker cannot count: the letters shelved until now, for as long as more keep coming. */
    static Snapshot until(Instant start) {
        return new Snapshot() {
            @Override
            public long left() {
                return Long.MAX_VALUE;
            }

            @Override
            public boolean take(Envelope letter) {
                return !DeadLetterFormat.shelved(letter).isAfter(start);
            }

            @Override
            public boolean isExhausted(Duration quiet, long kept) {
                return quiet.toSeconds() >= 3;
            }
        };
    }
}

package dev.waybill;

import static java.util.Objects.requireNonNull;

import java.time.Instant;

/** Where a new group, or a broadcast, starts reading. */
public sealed interface StartAt {

    /** At the oldest message that the broker holds. */
    static StartAt earliest() {
        return Edge.EARLIEST;
    }

    /** At whatever is published after subscribing. */
    static StartAt latest() {
        return Edge.LATEST;
    }

    /** At the first message stored at or after that time, or at the end if there is none. */
    static StartAt instant(Instant time) {
        return new Time(time);
    }

    /** Either end of a topic. */
    enum Edge implements StartAt {
        /** See {@link StartAt#earliest()}. */
        EARLIEST,
        /** See {@link StartAt#latest()}. */
        LATEST
    }

    /**
     * A point in time.
     *
     * @param time the time
     */
    record Time(Instant time) implements StartAt {
        /** Checks that there is a time. */
        public Time {
            requireNonNull(time, "time");
        }
    }
}

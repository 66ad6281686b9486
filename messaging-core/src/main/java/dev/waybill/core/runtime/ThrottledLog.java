package dev.waybill.core.runtime;

import dev.waybill.spi.Deadline;
import java.time.Duration;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** A log for what can happen to every message, which stays readable when it does. */
public final class ThrottledLog {
    private static final int LINES = 20;
    private static final Duration PERIOD = Duration.ofSeconds(10);

    private final Logger log;
    private final Level level;
    private Deadline periodEnd = Deadline.after(PERIOD);
    private int written;
    private long skipped;

    /** A log that writes 20 lines in 10 s, and counts the rest. */
    public ThrottledLog(Class<?> owner, Level level) {
        this.log = LoggerFactory.getLogger(owner);
        this.level = level;
    }

    /** Writes a line, or counts it. */
    public void write(Supplier<String> line) {
        long skippedBefore = admit();
        if (skippedBefore >= 0 && log.isEnabledForLevel(level)) {
            log.atLevel(level)
                    .log(
                            "{}{}",
                            skippedBefore == 0 ? "" : "(" + skippedBefore + " like this were not logged) ",
                            line.get());
        }
    }

    /** Returns how many lines were skipped before this one, or -1 to skip it too. */
    private synchronized long admit() {
        if (periodEnd.hasPassed()) {
            periodEnd = Deadline.after(PERIOD);
            written = 0;
        }
        if (written == LINES) {
            skipped++;
            return -1;
        }
        written++;
        long before = skipped;
        skipped = 0;
        return before;
    }
}

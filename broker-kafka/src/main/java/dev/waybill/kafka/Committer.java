package dev.waybill.kafka;

import dev.waybill.spi.Deadline;
import java.time.Duration;

/** Commits a member's progress, on the thread that polls. */
interface Committer {
    Duration INTERVAL = Duration.ofMillis(100);

    /** Commits, or starts to, unless it has just done so. Returns whether anything may be unconfirmed. */
    boolean commitIfDue();

    /**
     * Blocks until everything finished so far is confirmed.
     *
     * @throws RebalanceInProgressException if it may succeed after polling
     */
    void commitNow(Deadline deadline);
}

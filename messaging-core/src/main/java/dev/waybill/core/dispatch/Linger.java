package dev.waybill.core.dispatch;

import dev.waybill.core.runtime.Scheduler;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Says when the ready jobs make a batch: when there are enough, or they have waited. Guarded by the dispatcher. */
final class Linger {
    private final Duration maxWait;
    private final Scheduler scheduler;
    private final Runnable onTime;
    private Scheduler.@Nullable Timer timer;
    private boolean overdue;
    private long waitedBefore;

    /** {@code onTime} is to call {@link #hurry} under the lock. */
    Linger(Duration maxWait, Scheduler scheduler, Runnable onTime) {
        this.maxWait = maxWait;
        this.scheduler = scheduler;
        this.onTime = onTime;
    }

    boolean isDue(int ready, int enough) {
        if (ready == 0) {
            overdue = false;
            if (timer != null) {
                timer.cancel();
                timer = null;
            }
            return false;
        }
        if (ready >= enough || overdue || maxWait.isZero()) {
            return true;
        }
        if (timer == null) {
            timer = scheduler.schedule(maxWait, onTime);
        }
        return false;
    }

    /** Waits no more for the jobs so far, which are numbered below {@code admitted}. */
    void hurry(long admitted) {
        overdue = true;
        waitedBefore = admitted;
    }

    /** Hears of a job that is ready now that its lane has run. */
    void freed(Job job) {
        overdue |= job.sequence < waitedBefore;
    }
}

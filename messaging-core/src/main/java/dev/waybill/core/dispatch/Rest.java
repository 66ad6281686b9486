package dev.waybill.core.dispatch;

import dev.waybill.core.runtime.Scheduler;

/** A wait that holds a job's key, and no worker. */
@FunctionalInterface
public interface Rest {
    /** Starts the wait, under the dispatcher's lock. It must not run {@code end} itself. */
    Scheduler.Timer begin(Runnable end);
}

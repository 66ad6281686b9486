package dev.waybill.core.handle;

import dev.waybill.core.runtime.Scheduler;
import java.time.Duration;

/** Interrupts the thread that started it, unless that thread ends it first. */
final class TimeLimit {
    private final Thread thread = Thread.currentThread();
    private final Scheduler.Timer timer;
    private boolean ended;
    private boolean exceeded;

    TimeLimit(Scheduler scheduler, Duration limit) {
        timer = scheduler.schedule(limit, this::expire);
    }

    private synchronized void expire() {
        if (!ended) {
            exceeded = true;
            thread.interrupt();
        }
    }

    /** Returns whether the limit was exceeded. No interrupt comes afterwards. */
    synchronized boolean end() {
        ended = true;
        timer.cancel();
        return exceeded;
    }
}

package dev.waybill.testservers.servicebus;

import java.util.Comparator;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;

/**
 * The server's clock, in milliseconds, and what is to happen by it. A jump brings deadlines nearer. Clients never see
 * this clock, because theirs do not jump with it: times on the wire are those of the wall clock.
 */
final class Timeline {
    /** Something that is to happen once. */
    final class Timer {
        private final long due;
        private final long number = ++timersMade;
        private final Runnable action;

        private Timer(long due, Runnable action) {
            this.due = due;
            this.action = action;
        }

        void cancel() {
            timers.remove(this);
        }
    }

    private final TreeSet<Timer> timers =
            new TreeSet<>(Comparator.<Timer>comparingLong(timer -> timer.due).thenComparingLong(timer -> timer.number));
    private final long origin = System.nanoTime();
    private long timersMade;
    private long jumped;

    long now() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - origin) + jumped;
    }

    Timer after(long millis, Runnable action) {
        Timer timer = new Timer(now() + millis, action);
        timers.add(timer);
        return timer;
    }

    /** Moves the clock in steps, so that each timer on the way runs at its own time and may set others. */
    void advance(long millis) {
        long left = millis;
        while (left > 0) {
            long step = Math.min(left, untilNext());
            jumped += step;
            left -= step;
            runDue();
        }
    }

    long untilNext() {
        return timers.isEmpty() ? Long.MAX_VALUE : Math.max(0, timers.first().due - now());
    }

    void runDue() {
        while (untilNext() == 0) {
            Timer first = timers.first();
            first.cancel();
            first.action.run();
        }
    }
}

package dev.waybill.core.dispatch;

import dev.waybill.core.runtime.Scheduler;
import dev.waybill.core.runtime.ThrottledLog;
import dev.waybill.spi.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/** Logs each turn that has run for long, once, with one timer for them all. Guarded by the dispatcher. */
final class SlowWatch {
    private final ThrottledLog log = new ThrottledLog(SlowWatch.class, Level.WARN);
    private final Scheduler scheduler;
    private final Optional<Duration> slowAfter;
    private final Object lock;
    private final Set<Turn> turns;
    private Scheduler.@Nullable Timer timer;

    SlowWatch(Scheduler scheduler, Optional<Duration> slowAfter, Object lock, Set<Turn> turns) {
        this.scheduler = scheduler;
        this.slowAfter = slowAfter;
        this.lock = lock;
        this.turns = turns;
    }

    /** Watches for as long as there are turns. */
    void start() {
        if (timer == null && slowAfter.isPresent()) {
            timer = scheduler.schedule(slowAfter.get(), this::look);
        }
    }

    void stop() {
        if (timer != null) {
            timer.cancel();
        }
    }

    private void look() {
        Duration limit = slowAfter.orElseThrow();
        List<Job> slow = new ArrayList<>();
        synchronized (lock) {
            long now = scheduler.nanoTime();
            long next = limit.toNanos();
            for (Turn turn : turns) {
                long left = turn.since + limit.toNanos() - now;
                if (left > 0) {
                    next = Math.min(next, Math.max(left, limit.toNanos() / 30));
                } else if (!turn.reportedSlow) {
                    turn.reportedSlow = true;
                    slow.add(turn.jobs.get(0));
                }
            }
            timer = turns.isEmpty() ? null : scheduler.schedule(Duration.ofNanos(next), this::look);
        }
        slow.forEach(job -> log.write(
                () -> "The handler of %s is still running after %s.".formatted(job.message(), Text.of(limit))));
    }
}

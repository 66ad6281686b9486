package dev.waybill.core.dispatch;

import static java.util.Objects.requireNonNull;

import dev.waybill.core.receive.Eviction;
import dev.waybill.core.receive.Held;
import dev.waybill.core.receive.Shard;
import dev.waybill.core.receive.Sink;
import dev.waybill.core.runtime.Crew;
import dev.waybill.core.runtime.Failures;
import dev.waybill.core.runtime.Futures;
import dev.waybill.core.runtime.Scheduler;
import dev.waybill.core.runtime.ThrottledLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/**
 * Gives one subscription's ready lanes to its workers. A worker takes the lock once for each message, to hand one lane
 * back and take the next. A lane that waits for a retry holds no worker.
 */
public final class Dispatcher implements Sink {
    private static final Optional<Duration> AFTER_A_FAULT = Optional.of(Duration.ofSeconds(1));
    private static final Duration DOUBT_PAUSE = Duration.ofMillis(250);

    private final ThrottledLog faults = new ThrottledLog(Dispatcher.class, Level.ERROR);
    private final Scheduler scheduler;
    private final int concurrency;
    private final Processor processor;
    private final Duration slowAfter;
    private final Consumer<Job> onSlow;
    private final Crew crew;

    // Guarded by this.
    private final Lanes lanes = new Lanes();

    private List<Runnable> doubted = new ArrayList<>();
    private Scheduler.@Nullable Timer watch;
    private boolean paused;
    private boolean closed;

    /**
     * A dispatcher with no work yet.
     *
     * @param onSlow hears once of each go that has run for {@code slowAfter}, on the timer's thread
     */
    public Dispatcher(
            Scheduler scheduler, int concurrency, Processor processor, Duration slowAfter, Consumer<Job> onSlow) {
        this.scheduler = scheduler;
        this.concurrency = concurrency;
        this.processor = processor;
        this.slowAfter = slowAfter;
        this.onSlow = onSlow;
        this.crew = new Crew(scheduler, concurrency, this::work, this::hasWork);
    }

    @Override
    public void admit(List<Held> messages) {
        synchronized (this) {
            if (closed) {
                return;
            }
            messages.forEach(held -> lanes.add(new Job(held)));
            if (watch == null) {
                watch = scheduler.schedule(slowAfter, this::reportSlow);
            }
        }
        recruitIfNeeded();
    }

    /** Stops or resumes the starting of handlers. */
    public void setPaused(boolean paused) {
        synchronized (this) {
            this.paused = paused;
        }
        recruitIfNeeded();
    }

    @Override
    public int concurrency() {
        return concurrency;
    }

    @Override
    public Eviction evict(Set<Shard> shards) {
        Eviction eviction = evict(job -> shards.contains(job.held().shard()));
        recruitIfNeeded();
        return eviction;
    }

    /** Starts no more handlers, ever. */
    public synchronized Eviction stop() {
        closed = true;
        if (watch != null) {
            watch.cancel();
        }
        return evict(job -> true);
    }

    private synchronized Eviction evict(Predicate<Job> doomed) {
        lanes.evict(doomed);
        List<Job> running = lanes.running().map(Lane::first).filter(doomed).toList();
        return new Eviction(
                Futures.all(running.stream().map(job -> job.departure().over())),
                Futures.all(running.stream().map(job -> job.departure().gone())),
                () -> cutOff(doomed));
    }

    /** Whether the caller is one of this dispatcher's handlers. */
    public synchronized boolean isCurrent() {
        return lanes.running().anyMatch(lane -> Thread.currentThread().equals(lane.runner));
    }

    private synchronized boolean hasWork() {
        return !paused && lanes.hasReady();
    }

    private void recruitIfNeeded() {
        if (hasWork()) {
            crew.recruit();
        }
    }

    private void work() {
        Lane lane = null;
        Optional<Duration> outcome = Optional.empty();
        while (true) {
            long now = scheduler.nanoTime();
            Job job;
            boolean more;
            synchronized (this) {
                if (lane != null) {
                    handBack(lane, outcome);
                }
                lane = paused ? null : takeOwned();
                if (lane == null) {
                    return;
                }
                lane.runner = Thread.currentThread();
                lane.runningSince = now;
                lane.reportedSlow = false;
                job = lane.first();
                more = lanes.hasReady();
            }
            if (more) {
                crew.recruit();
            }
            outcome = process(job);
        }
    }

    /** A fault of the engine's own, such as running out of memory, must not leave the lane running for ever. */
    private Optional<Duration> process(Job job) {
        try {
            return processor.process(job);
        } catch (RuntimeException | Error e) {
            faults.write(() -> "A message could not be dispatched, and will be tried again: " + Failures.stack(e));
            return AFTER_A_FAULT;
        }
    }

    /**
     * The next ready lane. Those whose ownership is in doubt rest on one timer, since in an outage that is all of them.
     */
    private @Nullable Lane takeOwned() {
        while (true) {
            Lane lane = lanes.takeReady();
            if (lane == null || lane.first().held().shard().isSurelyOwned()) {
                return lane;
            }
            if (doubted.isEmpty()) {
                scheduler.schedule(DOUBT_PAUSE, this::endDoubt);
            }
            Job job = lane.first();
            lane.rest = () -> {};
            doubted.add(() -> endRest(lane, job));
        }
    }

    private void endDoubt() {
        List<Runnable> ends;
        synchronized (this) {
            ends = doubted;
            doubted = new ArrayList<>();
        }
        ends.forEach(Runnable::run);
    }

    private void handBack(Lane lane, Optional<Duration> again) {
        Job job = lane.first();
        lane.runner = null;
        Thread.interrupted(); // Interrupts are sent under the lock, so none can reach the next job.
        if (again.isPresent() && !job.evicted) {
            job.held().setResting(true);
            lane.rest = scheduler.schedule(again.get(), () -> endRest(lane, job));
            return;
        }
        lane.removeFirst();
        if (again.isEmpty() && !job.isCutOff()) {
            job.held().finish();
        }
        lanes.requeue(lane);
        if (job.evicted) {
            job.departure().over().complete(null);
            job.departure().gone().complete(null);
        }
    }

    private void endRest(Lane lane, Job job) {
        synchronized (this) {
            if (job.evicted) {
                return;
            }
            lane.rest = null;
            lanes.requeue(lane);
        }
        recruitIfNeeded();
    }

    private synchronized void cutOff(Predicate<Job> doomed) {
        lanes.running().filter(lane -> doomed.test(lane.first())).forEach(lane -> {
            lane.first().cutOff();
            requireNonNull(lane.runner).interrupt();
            lane.first().departure().over().complete(null);
        });
    }

    private void reportSlow() {
        List<Job> slow = new ArrayList<>();
        synchronized (this) {
            long now = scheduler.nanoTime();
            long next = slowAfter.toNanos();
            for (Lane lane : lanes.running().filter(lane -> !lane.reportedSlow).toList()) {
                long left = lane.runningSince + slowAfter.toNanos() - now;
                if (left <= 0) {
                    lane.reportedSlow = true;
                    slow.add(lane.first());
                } else {
                    next = Math.min(next, Math.max(left, slowAfter.toNanos() / 30));
                }
            }
            watch = closed || lanes.isEmpty() ? null : scheduler.schedule(Duration.ofNanos(next), this::reportSlow);
        }
        slow.forEach(onSlow);
    }
}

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
import dev.waybill.core.wire.Envelope;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.slf4j.event.Level;

/**
 * Gives one subscription's ready lanes to its workers. A worker takes the lock once for each turn, to hand its lanes
 * back and take the next. A lane that waits for a retry holds no worker.
 */
public final class Dispatcher {
    private static final Duration AFTER_A_FAULT = Duration.ofSeconds(1);
    private static final Duration DOUBT_PAUSE = Duration.ofMillis(250);

    private final ThrottledLog faults = new ThrottledLog(Dispatcher.class, Level.ERROR);
    private final Scheduler scheduler;
    private final Grouping grouping;
    private final Processor processor;
    private final Crew crew;

    // Guarded by this.
    private final Lanes lanes;
    private final Linger linger;
    private final SlowWatch slowWatch;
    private final Set<Turn> turns = new HashSet<>();
    private List<Runnable> doubted = new ArrayList<>();
    private long admitted;
    private boolean paused;
    private boolean closed;

    /** A dispatcher with no work yet, which logs each turn that runs for {@code slowAfter}. */
    public Dispatcher(Scheduler scheduler, Grouping grouping, Processor processor, Optional<Duration> slowAfter) {
        this.scheduler = scheduler;
        this.grouping = grouping;
        this.processor = processor;
        this.lanes = new Lanes(grouping.order());
        this.linger = new Linger(grouping.batching().maxWait(), scheduler, () -> change(this::hurry));
        this.slowWatch = new SlowWatch(scheduler, slowAfter, this, turns);
        this.crew = new Crew(scheduler, grouping.concurrency(), this::work, this::wantsWorker);
    }

    /** Where a pump puts the messages of one source. */
    public synchronized Sink sinkFor(Envelope.Source source) {
        Inlet inlet = new Inlet(this, source, lanes.of(source.topic().name()));
        return new Sink() {
            @Override
            public void admit(List<Held> messages) {
                change(() -> add(messages, inlet));
            }

            @Override
            public int concurrency() {
                return (int) Math.min(
                        (long) grouping.concurrency() * grouping.batching().size(), 1 << 24);
            }

            @Override
            public Eviction evict(Set<Shard> shards) {
                return Dispatcher.this.evict(job -> shards.contains(job.held().shard()));
            }
        };
    }

    private void add(List<Held> messages, Inlet inlet) {
        if (!closed) {
            messages.forEach(held -> lanes.add(new Job(inlet, held, admitted++)));
        }
    }

    /** Stops or resumes the starting of handlers. */
    public void setPaused(boolean paused) {
        change(() -> this.paused = paused);
    }

    /** Starts no more handlers, ever. */
    public synchronized Eviction stop() {
        closed = true;
        slowWatch.stop();
        return evict(job -> true);
    }

    /** Drops the matching jobs that wait, and lets those that are running finish. */
    public Eviction evict(Predicate<Job> doomed) {
        List<Job.Departure> departures = new ArrayList<>();
        change(() -> {
            lanes.evict(doomed);
            turns.stream().flatMap(turn -> turn.jobs.stream()).filter(doomed).forEach(job -> {
                job.evicted = true;
                departures.add(job.departure());
            });
            departures.forEach(departure -> departure.asked().complete(null));
        });
        return new Eviction(
                Futures.all(departures.stream().map(Job.Departure::over)),
                Futures.all(departures.stream().map(Job.Departure::gone)),
                () -> cutOff(doomed));
    }

    /** Whether the caller is one of this dispatcher's handlers. */
    public synchronized boolean isCurrent() {
        return turns.stream().anyMatch(turn -> Thread.currentThread().equals(turn.thread));
    }

    Rest restFor(Duration wait) {
        return end -> scheduler.schedule(wait, end);
    }

    CompletableFuture<Void> standAside(Job job) {
        change(() -> lanes.detach(job));
        synchronized (this) {
            return job.departure().asked();
        }
    }

    /** Makes a change under the lock, and then finds a worker for whatever that has made ready. */
    private void change(Runnable change) {
        synchronized (this) {
            change.run();
            if (!hasWork()) {
                return;
            }
        }
        crew.recruit();
    }

    private void hurry() {
        linger.hurry(admitted);
    }

    private synchronized boolean wantsWorker() {
        return hasWork();
    }

    private boolean hasWork() {
        return !paused && linger.isDue(lanes.readyJobs(), batchSize());
    }

    private int batchSize() {
        return Math.min(grouping.batching().size(), processor.largestBatch());
    }

    private void work() {
        Turn turn = new Turn();
        while (true) {
            long now = scheduler.nanoTime();
            boolean more;
            synchronized (this) {
                boolean first = turn.jobs.isEmpty();
                handBack(turn);
                turn.begin(batchSize(), now);
                if (!hasWork() || !fill(turn)) {
                    turns.remove(turn);
                    return;
                }
                if (first) {
                    turns.add(turn);
                    slowWatch.start();
                }
                more = hasWork();
            }
            if (more) {
                crew.recruit();
            }
            process(turn.jobs);
        }
    }

    /** A fault of the engine's own, such as running out of memory, must not leave a lane running for ever. */
    private void process(List<Job> jobs) {
        try {
            processor.process(jobs);
        } catch (RuntimeException | Error e) {
            faults.write(() -> "A message could not be dispatched, and will be tried again: " + Failures.stack(e));
            jobs.forEach(job -> job.rest(AFTER_A_FAULT));
        }
    }

    private boolean fill(Turn turn) {
        for (Lane lane = lanes.peekReady(); lane != null && turn.hasRoomFor(lane); lane = lanes.peekReady()) {
            lanes.takeReady();
            if (lane.first().held().shard().isSurelyOwned()) {
                turn.take(lane);
            } else {
                rest(lane, this::untilDoubtEnds);
            }
        }
        return turn.seal();
    }

    /** Lanes whose ownership is in doubt rest on one timer, since in an outage that is all of them. */
    private Scheduler.Timer untilDoubtEnds(Runnable end) {
        if (doubted.isEmpty()) {
            scheduler.schedule(DOUBT_PAUSE, this::endDoubt);
        }
        doubted.add(end);
        return () -> {};
    }

    private void endDoubt() {
        List<Runnable> ends;
        synchronized (this) {
            ends = doubted;
            doubted = new ArrayList<>();
        }
        ends.forEach(Runnable::run);
    }

    private void handBack(Turn turn) {
        Thread.interrupted(); // Interrupts are sent under the lock, so none can reach the next turn.
        if (turn.putBackUnfinished()) {
            hurry();
        }
        for (Job job : turn.jobs) {
            if (job.finished && !job.isCutOff()) {
                job.settle();
            }
            Lane lane = requireNonNull(job.lane);
            if (lane.running) {
                release(lane);
            }
            if (job.finished || job.evicted) {
                job.depart();
            }
        }
    }

    private void release(Lane lane) {
        if (!lane.isEmpty()) {
            Job next = lane.first();
            Rest asked = next.askedRest();
            if (asked != null) {
                rest(lane, asked);
                return;
            }
            linger.freed(next);
        }
        lanes.requeue(lane);
    }

    private void rest(Lane lane, Rest rest) {
        Job job = lane.first();
        lane.running = false;
        lane.rest = rest.begin(() -> change(() -> {
            if (!job.evicted) {
                lanes.requeue(lane);
                hurry();
            }
        }));
    }

    private synchronized void cutOff(Predicate<Job> doomed) {
        for (Turn turn : turns) {
            List<Job> lost = turn.jobs.stream().filter(doomed).toList();
            lost.forEach(Job::cutOff);
            if (!lost.isEmpty()) {
                turn.thread.interrupt();
            }
            lost.forEach(job -> job.departure().over().complete(null));
        }
    }
}

package dev.waybill.core.dispatch;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** What one worker is running: one job, or a batch. Changed only under the dispatcher's lock. */
final class Turn {
    private static final Comparator<Job> AS_RECEIVED = Comparator.comparingLong(job -> job.sequence);

    final Thread thread = Thread.currentThread();
    final List<Job> jobs = new ArrayList<>(1);
    long since;
    boolean reportedSlow;
    private int limit;

    void begin(int size, long nanoTime) {
        jobs.clear();
        limit = size;
        since = nanoTime;
        reportedSlow = false;
    }

    /** A full turn does not look at the lane, whose first job is seldom in the cache. */
    boolean hasRoomFor(Lane lane) {
        return jobs.size() < limit
                && !lane.isEmpty()
                && jobs.size() < lane.first().batchLimit();
    }

    /**
     * Takes a lane's first job, and as many of the next as fit. They are of one shard, so that each can follow the
     * last.
     */
    void take(Lane lane) {
        lane.running = true;
        Job last = add(lane.removeFirst());
        while (hasRoomFor(lane) && lane.first().held().shard() == last.held().shard()) {
            Job job = add(lane.removeFirst());
            job.held().setResting(false);
            job.follow(last);
            last = job;
        }
    }

    private Job add(Job job) {
        job.begin();
        limit = Math.min(limit, job.batchLimit());
        jobs.add(job);
        return job;
    }

    /** Ends the taking, and returns whether there is anything to run. */
    boolean seal() {
        if (jobs.size() > 1) {
            jobs.sort(AS_RECEIVED);
        }
        return !jobs.isEmpty();
    }

    /** Puts the jobs that need another go back at the front of their lanes, and returns whether there were any. */
    boolean putBackUnfinished() {
        boolean any = false;
        for (int i = jobs.size() - 1; i >= 0; i--) {
            Job job = jobs.get(i);
            if (!job.finished && !job.evicted) {
                requireNonNull(job.lane).addFirst(job);
                job.held().setResting(true);
                any = true;
            }
        }
        return any;
    }
}

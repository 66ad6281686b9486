package dev.waybill.core.dispatch;

import static java.util.Objects.requireNonNull;

import dev.waybill.core.runtime.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The jobs of one key, or one job without a key. It is in just one state: ready, running its first job, or resting
 * before that job's next go. Guarded by the dispatcher.
 */
final class Lane {
    final @Nullable String key;

    /** Its neighbours in the ring of all lanes. */
    Lane before = this;

    Lane after = this;

    @Nullable
    Thread runner;

    long runningSince;
    boolean reportedSlow;
    Scheduler.@Nullable Timer rest;

    private @Nullable Job first;
    private @Nullable Job last;

    Lane(@Nullable String key) {
        this.key = key;
    }

    boolean isEmpty() {
        return first == null;
    }

    Job first() {
        return requireNonNull(first);
    }

    void add(Job job) {
        if (last == null) {
            first = job;
        } else {
            last.next = job;
        }
        last = job;
    }

    Job removeFirst() {
        Job job = first();
        first = job.next;
        job.next = null;
        if (first == null) {
            last = null;
        }
        return job;
    }

    /** Removes the matching jobs, except that one which is running is only marked. */
    void evict(Predicate<Job> doomed) {
        List<Job> jobs = new ArrayList<>();
        while (!isEmpty()) {
            jobs.add(removeFirst());
        }
        for (Job job : jobs) {
            job.evicted |= doomed.test(job);
            if (!job.evicted || (runner != null && isEmpty())) {
                add(job);
            }
        }
    }
}

package dev.waybill.core.dispatch;

import static java.util.Objects.requireNonNull;

import dev.waybill.core.runtime.Scheduler;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The waiting jobs of one key, or of one shard, or one job that has neither. It is in just one state: ready, running
 * the jobs that a worker has taken from it, or resting before its first job's next go. Guarded by the dispatcher.
 */
final class Lane {
    private final @Nullable Object key;
    private final @Nullable Map<Object, Lane> index;

    /** Its neighbours in the ring of all lanes. */
    Lane before = this;

    Lane after = this;

    boolean running;
    Scheduler.@Nullable Timer rest;

    private @Nullable Job first;
    private @Nullable Job last;
    private int size;

    /** A lane for one job. */
    Lane() {
        this.key = null;
        this.index = null;
    }

    /** A lane that later jobs find in the index. */
    Lane(Object key, Map<Object, Lane> index) {
        this.key = key;
        this.index = index;
        index.put(key, this);
    }

    void unlist() {
        if (index != null) {
            index.remove(key);
        }
    }

    boolean isWaitedOn() {
        return running || rest != null;
    }

    int size() {
        return size;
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
        job.lane = this;
        size++;
    }

    void addFirst(Job job) {
        job.next = first;
        first = job;
        last = last == null ? job : last;
        size++;
    }

    Job removeFirst() {
        Job job = first();
        first = job.next;
        job.next = null;
        if (first == null) {
            last = null;
        }
        size--;
        return job;
    }

    void evict(Predicate<Job> doomed) {
        for (int left = size; left > 0; left--) {
            Job job = removeFirst();
            job.evicted = doomed.test(job);
            if (job.evicted) {
                job.depart();
            } else {
                add(job);
            }
        }
    }
}

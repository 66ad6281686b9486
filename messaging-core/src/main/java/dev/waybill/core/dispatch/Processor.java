package dev.waybill.core.dispatch;

import java.time.Duration;
import java.util.Optional;

/** Does a job's work, on a worker's thread. */
@FunctionalInterface
public interface Processor {

    /**
     * Has one go at a job.
     *
     * @return how long its key waits before another go, or empty if it is finished
     */
    Optional<Duration> process(Job job);
}

package dev.waybill.core.dispatch;

import java.util.List;

/** Does a turn's work, on a worker's thread. */
@FunctionalInterface
public interface Processor {
    /**
     * Has one go at some jobs, in the order received. One that it neither finishes nor rests is ready again at once.
     */
    void process(List<Job> jobs);

    /** The most jobs that it can take in one go. */
    default int largestBatch() {
        return Integer.MAX_VALUE;
    }
}

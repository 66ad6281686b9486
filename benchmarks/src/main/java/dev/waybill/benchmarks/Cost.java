package dev.waybill.benchmarks;

/** Elapsed time, and the processor time of this JVM. */
record Cost(long nanos, long cpuNanos) {

    static Cost now() {
        return new Cost(
                System.nanoTime(),
                ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos());
    }

    Cost since(Cost start) {
        return new Cost(nanos - start.nanos, cpuNanos - start.cpuNanos);
    }
}

package dev.waybill.conformance;

/**
 * One call of a handler. Its start and end are ticks of a counter that the whole group shares.
 *
 * @param end {@link #UNFINISHED} while it runs
 */
record Run(Item item, String instance, long start, long end, boolean succeeded) {
    static final long UNFINISHED = Long.MAX_VALUE;

    Run ended(long tick, boolean success) {
        return new Run(item, instance, start, tick, success);
    }

    @Override
    public String toString() {
        return item + " on " + instance;
    }
}

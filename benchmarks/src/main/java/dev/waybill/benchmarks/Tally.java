package dev.waybill.benchmarks;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;

/** Checks every order off, so that a run which is fast and wrong fails. Thread-safe. */
public final class Tally {
    private static final long PATIENCE_MINUTES = 3;

    private final Load load;
    private final AtomicIntegerArray seen;
    private final AtomicInteger count = new AtomicInteger();
    private final CompletableFuture<Cost> complete = new CompletableFuture<>();
    private volatile Cost start = new Cost(0, 0);

    Tally(Load load) {
        this.load = load;
        this.seen = new AtomicIntegerArray(load.messages());
    }

    static Tally inAnyOrder(Load load) {
        return new Tally(new Load(load.topic(), load.messages(), 0, load.bytes(), load.first()));
    }

    /** Checks an order off. The clock runs from the first to the last, so joining a group is not timed. */
    public void accept(Order order) {
        int number = order.number();
        if (seen.getAndSet(number, 1) != 0) {
            complete.completeExceptionally(new IllegalStateException("Order " + number + " came twice."));
        } else if (load.keyed() && number >= load.keys() && seen.get(number - load.keys()) == 0) {
            complete.completeExceptionally(
                    new IllegalStateException("Order " + number + " overtook its key's previous one."));
        }
        int total = count.incrementAndGet();
        if (total == 1) {
            start = Cost.now();
        }
        if (total == load.messages()) {
            complete.complete(Cost.now().since(start));
        }
    }

    /** Whether every order has come, or the run has failed. */
    public boolean isComplete() {
        return complete.isDone();
    }

    /** Blocks until every order has come. */
    public void await() throws Exception {
        cost();
    }

    Cost cost() throws Exception {
        return complete.get(PATIENCE_MINUTES, TimeUnit.MINUTES);
    }
}

package dev.waybill.pubsub;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.waybill.spi.TransportException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;

/** Brings what happens on the client's threads to a receiver's own, so that its state needs no locks. */
final class Mailbox {
    private final BlockingQueue<Runnable> mail = new LinkedBlockingQueue<>();

    /** Any thread. */
    void post(Runnable task) {
        mail.add(task);
    }

    /** Has {@link #open} act on the call's answer, or throw its failure. */
    <R> void expect(CompletableFuture<R> call, Consumer<R> action) {
        Calls.then(
                call,
                (answer, failure) -> post(() -> {
                    if (failure != null) {
                        throw failure;
                    }
                    action.accept(answer);
                }));
    }

    /**
     * Runs what has come, after waiting that long at most for anything to.
     *
     * @throws TransportException if a call has failed
     */
    void open(long nanos) throws InterruptedException {
        for (Runnable task = mail.poll(nanos, NANOSECONDS); task != null; task = mail.poll()) {
            task.run();
        }
    }
}

package dev.waybill.core.runtime;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.Window;
import dev.waybill.spi.Deadline;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class ThreadingTest {
    private final SystemScheduler scheduler = new SystemScheduler("test");

    @AfterEach
    void close() {
        scheduler.close();
    }

    @Test
    void aQueueGrowsToItsLimitForTasksThatBlockAndNoFurther() {
        TaskQueue queue = new TaskQueue(scheduler, 50);
        CompletableFuture<Void> release = new CompletableFuture<>();
        AtomicInteger running = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        AtomicInteger done = new AtomicInteger();
        for (int i = 0; i < 500; i++) {
            queue.execute(() -> {
                most.accumulateAndGet(running.incrementAndGet(), Math::max);
                release.join();
                running.decrementAndGet();
                done.incrementAndGet();
            });
        }

        await().until(() -> running.get() >= 50);
        release.complete(null);
        await().until(() -> done.get() == 500);
        assertThat(most).hasValue(50);
    }

    @Test
    void aTaskThatArrivesAsTheLastWorkerLeavesIsNotStranded() throws Exception {
        TaskQueue queue = new TaskQueue(scheduler, 1);
        Semaphore done = new Semaphore(0);
        for (int i = 0; i < 5_000; i++) {
            queue.execute(done::release);
            assertThat(done.tryAcquire(20, SECONDS)).isTrue();
        }
    }

    @Test
    void aBudgetHoldsProducersToItsWindowAndWakesEveryOne() throws Exception {
        Budget budget = new Budget(new Window(8, 1_000));
        TaskQueue releaser = new TaskQueue(scheduler, 1);
        AtomicInteger bytes = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        Futures.all(IntStream.range(0, 4)
                        .mapToObj(seed -> CompletableFuture.runAsync(
                                () -> new Random(seed).ints(3_000, 0, 200).forEach(size -> {
                                    budget.take(size);
                                    most.accumulateAndGet(bytes.addAndGet(size), Math::max);
                                    releaser.execute(() -> {
                                        bytes.addAndGet(-size);
                                        budget.release(size);
                                    });
                                    budget.awaitRoom(Duration.ofHours(1));
                                }),
                                scheduler)))
                .get();
        budget.awaitEmpty(Deadline.after(Duration.ofHours(1)));

        assertThat(bytes).hasValue(0);
        assertThat(most.get()).isLessThan(1_000 + 4 * 200);
    }

    @Test
    void workersAreVirtualWhereTheJdkHasThem() throws Exception {
        String thread = CompletableFuture.supplyAsync(
                        () -> Thread.currentThread().toString(), scheduler)
                .get();

        assertThat(thread)
                .contains("waybill-test-worker")
                .startsWith(Runtime.version().feature() >= 21 ? "VirtualThread" : "Thread");
    }
}

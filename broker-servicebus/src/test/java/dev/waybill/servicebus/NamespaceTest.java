package dev.waybill.servicebus;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** An interrupt inside the SDK closes its connection, and it then repeats sends that were stored. */
class NamespaceTest {
    private final CompletableFuture<Boolean> inside = new CompletableFuture<>();
    private final CompletableFuture<Boolean> interrupted = new CompletableFuture<>();

    @Test
    void answerThatComesBeforeTheCallHasReturnedInterruptsNothing() {
        CompletableFuture<String> call = Namespace.start(Mono.create(sink -> {
            CompletableFuture.runAsync(() -> sink.success("answer"), task -> new Thread(task).start())
                    .join();
            interrupted.complete(Thread.currentThread().isInterrupted());
        }));

        assertThat(call.join()).isEqualTo("answer");
        assertThat(interrupted.join()).isFalse();
    }

    @Test
    void cancellingInterruptsNothingAndRunsOnAnotherThread() {
        CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
        CompletableFuture<Thread> canceller = new CompletableFuture<>();
        CompletableFuture<?> call = Namespace.start(Mono.create(sink -> {
            sink.onCancel(() -> canceller.complete(Thread.currentThread()));
            inside.complete(true);
            cancelled.join();
            interrupted.complete(Thread.currentThread().isInterrupted());
        }));

        inside.join();
        call.cancel(false);
        cancelled.complete(true);

        assertThat(interrupted.join()).isFalse();
        assertThat(canceller.join()).isNotSameAs(Thread.currentThread());
    }
}

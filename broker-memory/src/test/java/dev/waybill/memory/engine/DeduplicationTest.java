package dev.waybill.memory.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Batching;
import dev.waybill.Deduplication;
import dev.waybill.DeduplicationStore;
import dev.waybill.Message;
import dev.waybill.PublishOptions;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.memory.InMemoryBroker;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class DeduplicationTest {
    private static final Topic<String> NOTES =
            Topic.text("notes").keyedBy(text -> "k").partitions(1);
    private static final Batching PAIRS = new Batching(2, Duration.ofSeconds(1));

    private final SubscribeOptions once =
            SubscribeOptions.group("g").behavior(Deduplication.over(DeduplicationStore.inMemory(3)));
    private final List<String> handled = new CopyOnWriteArrayList<>();

    @AutoClose
    private final Timeline time = new Timeline();

    private final InMemoryBroker broker = time.broker;

    /** Each payload is its own id. */
    private void publish(String... payloads) {
        broker.publishAll(
                NOTES, List.of(payloads), text -> PublishOptions.defaults().id(text));
        time.advanceMillis(10_000);
    }

    @Test
    void theStoreForgetsItsOldestIds() {
        broker.subscribe(NOTES, once, message -> handled.add(message.payload()));

        publish("a", "b", "c", "a", "d", "b", "a");

        assertThat(handled).containsExactly("a", "b", "c", "d", "a");
    }

    @Test
    void copiesInOneBatchAreHandledOnce() {
        broker.subscribeBatch(
                NOTES, once, new Batching(4, Duration.ofSeconds(1)), batch -> handled.addAll(batch.payloads()));

        publish("a", "a", "b", "a");

        assertThat(handled).containsExactly("a", "b");
        time.assertLag(NOTES, 0);
        assertThat(time.errors).isEmpty();
    }

    @Test
    void aMessageThatIsMarkedDoneCountsAsASuccess() {
        broker.subscribeBatch(NOTES, once.retry(RetryPolicy.attempts(1)), PAIRS, batch -> {
            for (Message<String> message : batch) {
                if (message.payload().equals("bad")) {
                    throw new IOException("On purpose.");
                }
                handled.add(message.payload());
                batch.markDone(message);
            }
        });

        publish("a", "bad");
        publish("a");

        assertThat(handled).containsExactly("a");
    }

    @Test
    void aBatchWhoseCommitFailedIsHandledAgainInFull() {
        AtomicBoolean failed = new AtomicBoolean();
        SubscribeOptions options = once.behavior((message, chain) -> {
            chain.proceed();
            if (message.id().equals("a") && !failed.getAndSet(true)) {
                handled.clear();
                throw new IOException("The outermost commit failed, and rolled the batch back.");
            }
        });
        broker.subscribeBatch(NOTES, options, PAIRS, batch -> handled.addAll(batch.payloads()));

        publish("a", "b");

        assertThat(handled).containsExactly("a", "b");
    }

    @Test
    void outputWhoseCommitFailedIsMadeAgain() {
        Topic<String> out = Topic.text("out");
        broker.subscribeTransactional(NOTES, once, (message, output) -> output.publish(out, message.payload()));
        broker.failNextPublish(out);

        publish("a");

        assertThat(broker.published(out)).containsExactly("a");
    }
}

package dev.waybill.memory.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.waybill.ConfigurationException;
import dev.waybill.Message;
import dev.waybill.PublishException;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.Transaction;
import dev.waybill.memory.InMemoryBroker;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class TransactionTest {
    private static final Topic<String> IN =
            Topic.text("in").keyedBy(text -> text).partitions(1);
    private static final Topic<String> OUT = Topic.text("out");
    private static final SubscribeOptions GROUP = SubscribeOptions.group("g");

    @AutoClose
    private final Timeline time = new Timeline();

    private final InMemoryBroker broker = time.broker;

    @Test
    void aPartitionWaitsForItsFailedMessageWhoseOutputIsDiscarded() {
        broker.subscribeTransactional(IN, GROUP.retry(RetryPolicy.attempts(2)), (message, output) -> {
            time.noteAttempt(message);
            output.publish(OUT, message.payload());
            if (message.payload().equals("bad")) {
                throw new IOException("On purpose.");
            }
        });

        broker.publishAll(IN, List.of("a", "bad", "b"));
        time.assertLag(IN, 2);
        time.advanceMillis(1_000);

        assertThat(time.notes).containsExactly("a#1@0", "bad#1@0", "bad#2@1000", "b#1@1000");
        assertThat(broker.published(OUT)).containsExactly("a", "b");
        assertThat(time.deadPayloads()).containsExactly("bad");
        time.assertLag(IN, 0);
    }

    @Test
    void outputFollowsFromItsInput() {
        broker.subscribeTransactional(IN, GROUP, (message, output) -> output.publish(OUT, "out"));

        Receipt input = broker.publish(IN, "a", PublishOptions.defaults().correlationId("flow"));
        broker.drain();

        assertThat(broker.messages(OUT))
                .extracting(Message::correlationId, Message::causationId)
                .containsExactly(tuple("flow", Optional.of(input.id())));
    }

    @Test
    void aFailedCommitStoresNothingInAnyTopic() {
        broker.failNextPublish(OUT);

        assertThatThrownBy(() -> broker.transaction(sends -> {
                    sends.publish(IN, "a");
                    sends.publish(OUT, "b");
                }))
                .isInstanceOf(PublishException.class);

        assertThat(broker.published(IN)).isEmpty();
        assertThat(broker.published(OUT)).isEmpty();
    }

    @Test
    void aTransactionTakesNothingOnceItsCallHasEnded() {
        AtomicReference<Transaction> kept = new AtomicReference<>();
        assertThat(broker.transaction(kept::set)).isEmpty();

        assertThatThrownBy(() -> kept.get().publish(OUT, "late")).isInstanceOf(ConfigurationException.class);
    }

    @Test
    void aBroadcastHasNothingToCommit() {
        assertThatThrownBy(
                        () -> broker.subscribeTransactional(IN, SubscribeOptions.broadcast(), (message, output) -> {}))
                .isInstanceOf(ConfigurationException.class);
    }
}

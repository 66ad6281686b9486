package dev.waybill.conformance;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Batch;
import dev.waybill.BatchHandler;
import dev.waybill.Batching;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.MessageHandler;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Batches keep key order, also when they fail, and a bad message takes no neighbour along. */
interface BatchCases {
    @Test
    default void batchGoesWhenItIsFullOrHasWaitedAndIsHandedBackOtherwise(Rig rig) {
        MessageBroker broker = rig.connect();
        Feed feed = new Feed(rig, Topic.of(rig.name("topic"), Item.class).partitions(1));
        Group group = rig.group(feed);
        MessageHandler<Item> each = group.recording(broker, message -> {});
        List<Integer> sizes = new CopyOnWriteArrayList<>();
        BatchHandler<Item> handler = batch -> {
            for (Message<Item> message : batch) {
                each.handle(message);
            }
            sizes.add(batch.size());
        };
        Subscription patient = broker.subscribeBatch(
                feed.topic(), group.options().concurrency(1), new Batching(10, Duration.ofHours(1)), handler);

        feed.publish(broker, 33, 1);
        rig.eventually(() -> assertThat(sizes).as("the sizes of full batches").containsExactly(10, 10, 10));
        patient.close();
        broker.subscribeBatch(feed.topic(), group.options(), new Batching(10, Duration.ofMillis(50)), handler);

        group.awaitAll().assertFaultless();
    }

    @Test
    default void badMessageIsIsolatedAndKeysKeepTheirOrder(Rig rig) {
        handleAroundBadMessages(rig, (batch, each) -> {
            if (batch.payloads().stream().anyMatch(BatchCases::isBad)) {
                throw new IOException("All or nothing.");
            }
            for (Message<Item> message : batch) {
                each.handle(message);
            }
        });
    }

    @Test
    default void whatIsMarkedDoneIsNotRepeatedThoughItsBatchFails(Rig rig) {
        handleAroundBadMessages(rig, (batch, each) -> {
            for (Message<Item> message : batch) {
                if (isBad(message.payload())) {
                    throw new IOException("So far and no further.");
                }
                each.handle(message);
                batch.markDone(message);
            }
        });
    }

    /** A batch handler that reports each message which it has dealt with. */
    interface Work {
        void handle(Batch<Item> batch, MessageHandler<Item> each) throws Exception;
    }

    private static boolean isBad(Item item) {
        return item.equals(new Item("k1", 4)) || item.equals(new Item("k5", 0));
    }

    private static void handleAroundBadMessages(Rig rig, Work work) {
        MessageBroker broker = rig.connect();
        Feed feed = new Feed(rig, rig.keyedTopic().partitions(2));
        Group group = rig.group(feed).declare(broker);
        List<Item> items =
                IntStream.range(0, 80).mapToObj(i -> feed.next("k" + i % 8)).toList();
        broker.publishAll(feed.topic(), items);
        items.stream().filter(item -> !isBad(item)).forEach(feed::confirm);
        MessageHandler<Item> each = group.recording(broker, message -> {});
        Set<String> busy = ConcurrentHashMap.newKeySet();
        Set<String> shared = ConcurrentHashMap.newKeySet();

        // With one attempt, a neighbour that was charged for a failure would be dead-lettered.
        SubscribeOptions options = group.options().retry(RetryPolicy.attempts(1));
        broker.subscribeBatch(feed.topic(), options, new Batching(16, Duration.ofMillis(30)), batch -> {
            Set<String> keys = batch.payloads().stream().map(Item::key).collect(toSet());
            keys.stream().filter(key -> !busy.add(key)).forEach(shared::add);
            try {
                Thread.sleep(2); // Long enough for batches to run side by side.
                work.handle(batch, each);
            } finally {
                busy.removeAll(keys);
            }
        });

        group.awaitAll().assertFaultless();
        Letters.awaitWritten(rig, broker, 2);
        assertThat(rig.heard(broker).deadLetters).allMatch(letter -> isBad((Item) letter.payload()));
        assertThat(shared).as("keys that were in two batches at once").isEmpty();
    }
}

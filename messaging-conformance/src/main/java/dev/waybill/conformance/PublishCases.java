package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.EncodedMessage;
import dev.waybill.Header;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.PermanentFailureException;
import dev.waybill.PublishException;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import dev.waybill.Topic;
import dev.waybill.spi.Frame;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Promise 1, first half: a publish that returns is held by the broker. */
interface PublishCases {
    @Test
    default void confirmedPublishesOutliveTheirPublisher(Rig rig) throws Exception {
        MessageBroker publisher = rig.connect();
        Feed feed = rig.feed();
        Group group = rig.group(feed).declare(publisher);

        feed.publish(publisher, "blocking");
        feed.publish(publisher, 10, 20);
        Burst burst = new Burst(rig, feed);
        IntStream.range(0, 200).forEach(i -> burst.publish(publisher, "async" + i % 10));
        assertThat(burst.settle()).isEmpty();
        rig.tap(publisher).crash();

        group.join(rig.connect());
        group.awaitAll().assertFaultless();
    }

    @Test
    default void receiptsDescribeTheMessagesInOrder(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<String> topic = rig.textTopic();
        Inbox<String> inbox = rig.inbox(broker, topic);
        List<String> payloads = List.of("a", "b", "c", "d");

        List<Receipt> receipts = broker.publishAll(topic, payloads);

        assertThat(receipts).hasSameSizeAs(payloads);
        for (int i = 0; i < payloads.size(); i++) {
            Receipt receipt = receipts.get(i);
            Message<String> message = inbox.awaitPayload(payloads.get(i));
            assertThat(receipt.topic()).isEqualTo(topic.name());
            assertThat(receipt.id()).isEqualTo(message.id());
            if (receipt.position().isPresent() && message.position().isPresent()) {
                assertThat(receipt.position()).isEqualTo(message.position());
            }
        }
    }

    @Test
    default void publishWaitsForTheBrokersWord(Rig rig) throws Exception {
        MessageBroker broker = rig.connect();
        Topic<String> topic = rig.textTopic();
        Inbox<String> inbox = rig.inbox(broker, topic);
        Outflow outflow = rig.tap(broker).outflow();
        outflow.stall(call -> call.id().equals("stalled"));

        Future<?> publish = rig.start(
                () -> broker.publish(topic, "slow", PublishOptions.defaults().id("stalled")));
        rig.await("the send reaches the port", () -> outflow.stalled() == 1);
        broker.publish(topic, "marker");
        inbox.awaitPayload("marker");
        assertThat(publish).isNotDone();

        outflow.release();
        rig.result(publish);
        inbox.awaitPayload("slow");
    }

    @Test
    default void messageAtTheSizeLimitIsDeliveredDeadLetteredAndReplayed(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<byte[]> topic = Topic.bytes(rig.name("topic")).partitions(1);
        String group = rig.name("group");
        Inbox<byte[]> inbox = new Inbox<>(rig);
        broker.subscribe(topic, group, message -> {
            inbox.handle(message);
            if (inbox.messages().size() == 1) {
                throw new PermanentFailureException("語".repeat(50_000));
            }
        });
        EncodedMessage largest =
                ofSize(broker, topic, rig.tap(broker).declared(topic).layout().maxMessageBytes());

        broker.forward(largest);
        Letters.awaitWritten(rig, broker, 1);
        assertThat(broker.deadLetters(topic, group).replay()).isEqualTo(1);

        assertThat(inbox.await(2))
                .allMatch(message -> Arrays.equals(message.payload(), largest.body()), "has the body");
    }

    @Test
    default void oversizedMessageIsRefusedAndHarmsNoOther(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<byte[]> topic =
                Topic.bytes(rig.name("topic")).keyedBy(body -> "k").partitions(1);
        Inbox<byte[]> inbox = rig.inbox(broker, topic);
        int limit = rig.tap(broker).declared(topic).layout().maxMessageBytes();
        EncodedMessage oversized = ofSize(broker, topic, limit + 1);

        assertThatThrownBy(() -> broker.forward(oversized)).isInstanceOfSatisfying(PublishException.class, e -> {
            assertThat(e.messageId()).isEqualTo(oversized.id());
            assertThat(e.isOutcomeUnknown()).isFalse();
        });

        Receipt next = broker.publish(topic, new byte[1]);
        assertThat(inbox.awaitFirst().id()).isEqualTo(next.id());
    }

    @Test
    default void blockedCallbackHoldsUpNoOtherPublish(Rig rig) throws Exception {
        MessageBroker broker = rig.connect();
        Feed feed = rig.feed();
        rig.group(feed).declare(broker);
        Gate gate = rig.gate();
        Outflow outflow = rig.tap(broker).outflow();

        // The stall makes sure that the callback is attached before the future completes.
        outflow.stall(call -> true);
        Future<?> callback = broker.publishAsync(feed.topic(), feed.next("k")).thenRun(gate::passRegardless);
        Future<?> sameBatch = broker.publishAsync(feed.topic(), feed.next("k"));
        outflow.release();
        gate.awaitArrivals(1);

        rig.result(sameBatch);
        rig.result(broker.publishAsync(feed.topic(), feed.next("k")));
        assertThat(callback).isNotDone();
    }

    /** A message of exactly that {@link Frame#size()}, with a body that does not compress. */
    private static EncodedMessage ofSize(MessageBroker broker, Topic<byte[]> topic, int size) {
        EncodedMessage empty = broker.encode(topic, new byte[0]);
        byte[] body = new byte
                [size - new RawMessage(empty.key(), null, empty.headers().toArray(Header[]::new)).size()];
        new Random(size).nextBytes(body);
        return empty.withBody(body);
    }
}

package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.EncodedMessage;
import dev.waybill.Header;
import dev.waybill.InvalidMessageException;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.NoSubscribersException;
import dev.waybill.PermanentFailureException;
import dev.waybill.PublishAllException;
import dev.waybill.PublishException;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import dev.waybill.Topic;
import dev.waybill.conformance.Call.Op;
import dev.waybill.spi.Frame;
import dev.waybill.spi.TransportException.Fault;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Promise 1: a publish that returns is held by the broker, and one that does not says why. */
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
    default void failedPublishGivesItsIdAndWhetherTheOutcomeIsUnknown(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<String> topic = rig.textTopic();
        broker.admin().declare(topic, rig.name("group"));

        for (Fault fault : List.of(Fault.UNAVAILABLE, Fault.OUTCOME_UNKNOWN, Fault.REFUSED, Fault.NO_SUBSCRIBERS)) {
            String id = "fails-with-" + fault;
            rig.tap(broker).fail(fault, call -> call.id().equals(id));

            assertThatThrownBy(() ->
                            broker.publish(topic, "x", PublishOptions.defaults().id(id)))
                    .isInstanceOfSatisfying(PublishException.class, e -> {
                        assertThat(e.messageId()).isEqualTo(id);
                        assertThat(e.isOutcomeUnknown()).isEqualTo(fault == Fault.OUTCOME_UNKNOWN);
                        assertThat(e instanceof NoSubscribersException).isEqualTo(fault == Fault.NO_SUBSCRIBERS);
                    });
        }
    }

    @Test
    default void sendsQueuedBehindAFailureFailAndTheKeyWorksAgain(Rig rig) throws Exception {
        MessageBroker broker = rig.connect();
        Feed feed = rig.feed();
        Group group = rig.group(feed);
        group.join(broker);
        feed.publish(broker, "k");
        Outflow outflow = rig.tap(broker).outflow();

        outflow.stall(call -> true);
        Burst burst = new Burst(rig, feed);
        IntStream.range(0, 20).forEach(i -> burst.publish(broker, "k"));
        rig.await("a send reaches the port", () -> outflow.stalled() > 0);
        outflow.failStalled(Fault.UNAVAILABLE);
        assertThat(burst.settle()).hasSize(20);

        feed.publish(broker, "k");
        group.awaitAll();
        assertThat(group.started()).containsExactly(new Item("k", 0), new Item("k", 21));
    }

    @Test
    default void noSendOvertakesAFailureThatItsCallerCouldNotKnowOf(Rig rig) throws Exception {
        MessageBroker broker = rig.connect();
        Feed feed = rig.feed();
        Group group = rig.group(feed);
        group.join(broker);
        AtomicInteger sends = new AtomicInteger();
        Sabotage sabotage = rig.tap(broker)
                .fail(Fault.UNAVAILABLE, call -> call.op() == Op.SEND && sends.incrementAndGet() % 10 == 0);

        Burst burst = new Burst(rig, feed);
        IntStream.range(0, 1_000).forEach(i -> burst.publish(broker, "k" + i % 3));
        Map<Item, PublishException> failures = burst.settle();
        sabotage.end();

        group.awaitAllAndMarkers(broker).assertFaultless();
        assertThat(group.started()).doesNotContainAnyElementsOf(Burst.refused(failures));
    }

    @Test
    default void publishAllSaysWhatWasStored(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<String> topic = rig.textTopic().keyedBy(text -> "k");
        Inbox<String> inbox = rig.inbox(broker, topic);
        rig.tap(broker).fail(Fault.REFUSED, call -> call.id().equals("c"));

        assertThatThrownBy(
                        () -> broker.publishAll(topic, List.of("a", "b", "c", "d", "e"), PublishOptions.defaults()::id))
                .isInstanceOfSatisfying(PublishAllException.class, e -> {
                    assertThat(e.stored()).containsOnlyKeys(0, 1);
                    assertThat(e.stored().values()).extracting(Receipt::id).containsExactly("a", "b");
                    assertThat(e.failed().firstKey()).isEqualTo(2);
                    assertThat(e).hasCauseInstanceOf(PublishException.class);
                });

        broker.publish(topic, "marker");
        inbox.awaitPayload("marker");
        assertThat(inbox.payloads()).containsExactly("a", "b", "marker");
    }

    @Test
    default void publishAllStopsAtAnInvalidPayload(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<String> topic = rig.textTopic().keyedBy(text -> "k").validatedBy(Integer::parseInt);
        Inbox<String> inbox = rig.inbox(broker, topic);

        assertThatThrownBy(() -> broker.publishAll(topic, List.of("0", "1", "two", "3")))
                .isInstanceOfSatisfying(PublishAllException.class, e -> {
                    assertThat(e.stored()).containsOnlyKeys(0, 1);
                    assertThat(e.failed()).containsOnlyKeys(2);
                    assertThat(e).hasCauseInstanceOf(InvalidMessageException.class);
                });

        broker.publish(topic, "4");
        inbox.awaitPayload("4");
        assertThat(inbox.payloads()).containsExactly("0", "1", "4");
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

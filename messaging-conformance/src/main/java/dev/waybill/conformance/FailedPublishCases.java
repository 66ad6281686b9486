package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.InvalidMessageException;
import dev.waybill.MessageBroker;
import dev.waybill.NoSubscribersException;
import dev.waybill.PublishAllException;
import dev.waybill.PublishException;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import dev.waybill.Topic;
import dev.waybill.conformance.Call.Op;
import dev.waybill.spi.TransportException.Fault;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Promise 1, second half: a publish that fails says so, and takes those behind it on its key along. */
interface FailedPublishCases {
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
    default void sendThatAwaitsItsValidatorDoesNotOvertakeAFailure(Rig rig) throws Exception {
        MessageBroker broker = rig.connect();
        CompletableFuture<Void> slowVerdict = new CompletableFuture<>();
        Feed feed = new Feed(
                rig,
                rig.keyedTopic()
                        .validatedByAsync(item -> item.number() == 1 ? slowVerdict : CompletableFuture.allOf()));
        rig.group(feed).declare(broker);
        Outflow outflow = rig.tap(broker).outflow();
        outflow.stall(call -> true);

        Future<Receipt> first = broker.publishAsync(feed.topic(), feed.next("k"));
        Future<Receipt> second = broker.publishAsync(feed.topic(), feed.next("k"));
        rig.await("the first reaches the port", () -> outflow.stalled() == 1);
        outflow.failStalled(Fault.UNAVAILABLE);
        assertThatThrownBy(() -> rig.result(first)).isInstanceOf(PublishException.class);
        slowVerdict.complete(null);

        assertThatThrownBy(() -> rig.result(second), "the publish behind the failure")
                .isInstanceOf(PublishException.class);
    }

    @Test
    default void sendDoesNotOvertakeAFailureThatABehaviourHasYetToPassOn(Rig rig) throws Exception {
        Gate gate = rig.gate();
        MessageBroker broker = rig.connect(builder ->
                builder.egress((message, chain) -> chain.proceed(message).whenComplete((receipt, failure) -> {
                    if (Objects.equals(message.payload(), new Item("k", 0))) {
                        gate.passRegardless();
                    }
                })));
        Feed feed = rig.feed();
        rig.group(feed).declare(broker);
        Outflow outflow = rig.tap(broker).outflow();
        outflow.stall(call -> true);
        Burst burst = new Burst(rig, feed);

        burst.publish(broker, "k");
        rig.await("the first reaches the port", () -> outflow.stalled() == 1);
        outflow.failStalled(Fault.UNAVAILABLE);
        gate.awaitArrivals(1);
        burst.publish(broker, "k");
        gate.open();

        assertThat(burst.settle()).hasSize(2);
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
}

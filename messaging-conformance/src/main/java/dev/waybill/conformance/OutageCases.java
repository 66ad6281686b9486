package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.BrokerAccessException;
import dev.waybill.Endpoint;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.PublishException;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import dev.waybill.RequestOptions;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Subscription.Status;
import dev.waybill.Topic;
import dev.waybill.conformance.Call.Op;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;

/** Promise 7: outages heal by themselves, and health tells the truth meanwhile. */
interface OutageCases {
    /** The JUnit resource that a case must have to itself if it kills the server. */
    String SERVER = "dev.waybill.conformance.server";

    @Test
    @Order(Integer.MAX_VALUE)
    @ResourceLock(SERVER)
    default void outageIsReportedAndThenEverythingComesBack(Rig rig) throws Exception {
        MessageBroker broker = rig.connect();
        MessageBroker impatient = rig.connect(builder -> builder.sendTimeout(Duration.ofSeconds(4)));
        Feed feed = rig.feed();
        Group group = rig.group(feed);
        Subscription subscription = group.join(broker);
        Inbox<Item> broadcast = rig.inbox(broker, feed.topic(), SubscribeOptions.broadcast());
        Endpoint<String, String> echo = RequestCases.endpoint(rig);
        broker.respond(echo, Message::payload);
        assertThat(broker.request(echo, "before")).isEqualTo("before");
        MessageBroker leaver = rig.connect(builder -> builder.closeTimeout(Duration.ofSeconds(2)));
        rig.group(feed).join(leaver);
        feed.publish(impatient, 8, 2);
        group.awaitAll();
        awaitHealthy(rig, broker);

        Item doubtful = feed.next("k0");
        Server server = rig.server();
        server.kill();
        try {
            Future<Receipt> doomed = impatient.publishAsync(
                    feed.topic(), doubtful, PublishOptions.defaults().id("doomed"));
            Future<?> leaving = rig.start(leaver::close);
            awaitOutageNoticed(rig, broker, subscription);
            rig.result(leaving);
            assertThatThrownBy(() -> rig.result(doomed))
                    .isInstanceOfSatisfying(
                            PublishException.class,
                            e -> assertThat(e.messageId()).isEqualTo("doomed"));
        } finally {
            server.restart();
        }

        awaitHealthy(rig, broker);
        awaitHealthy(rig, impatient);
        rig.eventually(() -> assertThat(subscription.status()).isEqualTo(Status.RUNNING));
        // Replies and broadcasts are not kept, and their receivers may be the last to notice the outage.
        RequestOptions briefly = RequestOptions.defaults().timeout(Duration.ofSeconds(2));
        rig.eventually(() ->
                assertThatCode(() -> broker.request(echo, "after", briefly)).doesNotThrowAnyException());
        Set<Item> before = new HashSet<>(feed.confirmed());
        before.add(doubtful);
        feed.publishUntil(
                broker,
                "the broadcast is back",
                () -> broadcast.payloads().stream().anyMatch(item -> !before.contains(item)));
        group.awaitAllAndMarkers(impatient).assertOrderly();
    }

    @Test
    @Order(Integer.MAX_VALUE)
    @ResourceLock(SERVER)
    default void killUnderLoadLosesNothingThatWasConfirmed(Rig rig) throws Exception {
        MessageBroker broker = rig.connect();
        Feed feed = rig.feed();
        Group group = rig.group(feed);
        Subscription subscription = group.join(broker, group.options().concurrency(4), message -> Thread.sleep(1));
        feed.publish(broker, 20, 50);
        Topic<String> quiet = rig.textTopic();
        String absent = rig.name("group");
        DelayCases.leaveDelayed(rig, quiet, absent);
        Burst burst = new Burst(rig, feed);
        Gate halfway = rig.gate();
        Future<?> publishing = rig.start(() -> IntStream.range(0, 2_000).forEach(i -> {
            burst.publish(broker, "k" + i % 20);
            if (i == 500) {
                halfway.passRegardless();
            }
            LockSupport.parkNanos(100_000);
        }));
        halfway.awaitArrivals(1);

        Server server = rig.server();
        halfway.open();
        server.kill();
        try {
            awaitOutageNoticed(rig, broker, subscription);
        } finally {
            server.restart();
        }
        rig.result(publishing);
        Set<Item> refused = Burst.refused(burst.settle());
        awaitHealthy(rig, broker);

        Inbox<String> delayed = rig.inbox(broker, quiet, SubscribeOptions.group(absent));
        History history = group.awaitAllAndMarkers(broker);
        assertThat(history.disorder()).isEmpty();
        assertThat(group.started().stream().filter(refused::contains))
                .as("refused, yet delivered")
                .isEmpty();
        assertThat(delayed.awaitFirst().payload()).isEqualTo("delayed");
    }

    @Test
    default void endedStreamIsReopenedThoughTheLinkDropsAgainMeanwhile(Rig rig) {
        MessageBroker broker = rig.connect();
        Feed feed = rig.feed();
        Group group = rig.group(feed);
        Subscription subscription = group.join(broker);
        feed.publish(broker, 8, 5);
        group.awaitAll();
        Tap tap = rig.tap(broker);

        Sabotage opening = tap.fail(Fault.UNAVAILABLE, call -> call.is(Op.OPEN, feed.topic()));
        tap.fail(Fault.UNAVAILABLE, 1, call -> call.is(Op.DECLARE, feed.topic()));
        tap.fail(Fault.REFUSED, 1, call -> call.is(Op.POLL, feed.topic()));
        rig.await("reopening has been tried", () -> opening.hits() > 0);

        assertThat(broker.health().problems())
                .as("health, though the broker answers")
                .anyMatch(problem -> problem.contains(feed.topic().name()));
        assertThat(subscription.status()).isEqualTo(Status.RECONNECTING);
        feed.publish(broker, 8, 5);
        assertThat(opening.hits()).as("tries, which back off").isLessThan(100);
        opening.end();

        group.awaitAll().assertOrderly();
        awaitHealthy(rig, broker);
    }

    @Test
    default void handlerThatLosesItsMessageIsInterruptedAndUsesNoAttempt(Rig rig) {
        MessageBroker broker = rig.connect();
        Feed feed = rig.feed();
        Group group = rig.group(feed);
        Gate gate = rig.gate();
        group.join(broker, group.options().retry(RetryPolicy.attempts(1)), message -> {
            if (gate.arrivals() == 0) {
                gate.pass();
            }
        });
        feed.publish(broker, 1, 3);
        gate.awaitArrivals(1);

        rig.tap(broker).fail(Fault.UNAVAILABLE, 1, call -> call.is(Op.POLL, feed.topic()));

        assertThat(group.awaitAll().disorder()).isEmpty();
        assertThat(rig.heard(broker).deadLetters).isEmpty();
    }

    @Test
    default void noHandlerStartsWhileOwnershipIsInDoubt(Rig rig) {
        MessageBroker broker = rig.connect();
        Feed feed = rig.feed();
        Group group = rig.group(feed).declare(broker);
        feed.publish(broker, 1, 5);
        Gate gate = rig.gate();
        Subscription subscription = group.join(broker, message -> gate.pass());
        Intake intake = rig.tap(broker).intake(feed.topic());
        gate.awaitArrivals(1);

        Sabotage doubt = rig.tap(broker).fail(Fault.UNAVAILABLE, call -> call.is(Op.ATTACHED, feed.topic()));
        gate.open();
        group.awaitHandled(new Item("k0", 0));
        intake.awaitQuiet(rig);
        assertThat(group.started()).containsExactly(new Item("k0", 0));
        awaitOutageNoticed(rig, broker, subscription);
        doubt.end();

        group.awaitAll().assertFaultless();
    }

    @Test
    default void failedAcknowledgementLosesNothingAndStopsNothing(Rig rig) {
        MessageBroker broker = rig.connect();
        Feed feed = rig.feed();
        Group group = rig.group(feed);
        group.join(broker);
        Sabotage sabotage = rig.tap(broker).fail(Fault.UNAVAILABLE, 1, call -> call.is(Op.ACK, feed.topic()));

        feed.publish(broker, 8, 20);
        rig.await("an acknowledgement has failed", () -> sabotage.hits() == 1);

        assertThat(group.awaitAllAndMarkers(broker).disorder()).isEmpty();
    }

    @Test
    default void broadcastThatReconnectsDoesNotGoBackBeforeItsStart(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<String> topic = rig.textTopic().keyedBy(text -> "k");
        broker.admin().declare(topic, rig.name("keeper"));
        broker.publish(topic, "before");
        Inbox<String> inbox = rig.inbox(broker, topic, SubscribeOptions.broadcast());

        Sabotage sabotage = rig.tap(broker).fail(Fault.UNAVAILABLE, 1, call -> call.is(Op.POLL, topic));
        rig.await("the stream has ended", () -> sabotage.hits() == 1);
        rig.await("the broadcast is back", () -> {
            broker.publish(topic, "after");
            return !inbox.messages().isEmpty();
        });

        assertThat(inbox.payloads()).containsOnly("after");
    }

    @Test
    default void missingRightFailsTheSubscribeAndLeavesNothingRunning(Rig rig) {
        MessageBroker broker = rig.connect();
        for (Op op : List.of(Op.DECLARE, Op.OPEN, Op.POLL)) {
            Topic<String> topic = rig.textTopic();
            rig.tap(broker).fail(Fault.DENIED, call -> call.is(op, topic));

            assertThatThrownBy(() -> rig.inbox(broker, topic), "denied at %s", op)
                    .isInstanceOf(BrokerAccessException.class)
                    .hasMessageContaining("injected DENIED");
        }
        assertThat(broker.subscriptions()).isEmpty();
        awaitHealthy(rig, broker);
    }

    private static void awaitOutageNoticed(Rig rig, MessageBroker broker, Subscription subscription) {
        rig.eventually(() -> assertThat(subscription.status()).isEqualTo(Status.RECONNECTING));
        assertThat(broker.health().isUp()).as("health during the outage").isFalse();
    }

    private static void awaitHealthy(Rig rig, MessageBroker broker) {
        rig.eventually(() ->
                assertThat(broker.health().problems()).as("health's problems").isEmpty());
    }
}

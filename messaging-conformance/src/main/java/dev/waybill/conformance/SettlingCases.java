package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.MessageBroker;
import dev.waybill.Receipt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.conformance.Call.Op;
import dev.waybill.spi.TransportException.Fault;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Promise 4: a message is settled only when it is safe, and with no fault it is handled once. */
interface SettlingCases {
    @Test
    default void unfinishedMessageOutlivesACrashThoughLaterOnesWereSettled(Rig rig) {
        MessageBroker doomed = rig.connect();
        Feed feed = new Feed(rig, rig.keyedTopic().partitions(1));
        Group group = rig.group(feed);
        Gate gate = rig.gate();
        group.join(doomed, message -> {
            if (message.payload().key().equals("stuck")) {
                gate.pass();
            }
        });
        Receipt stuck = feed.publish(doomed, "stuck");
        gate.awaitArrivals(1);

        awaitAcked(rig, doomed, feed, feed.publish(doomed, "later"));
        assertThat(rig.tap(doomed).intake(feed.topic()).ackedIds()).doesNotContain(stuck.id());
        group.crash(doomed);

        group.join(rig.connect());
        group.awaitAll().assertOrderly();
    }

    @Test
    default void messageIsSettledOnlyOnceItsHandlersPublishesAreConfirmed(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<String> effects = rig.textTopic();
        Inbox<String> inbox = rig.inbox(broker, effects);
        Feed feed = rig.feed();
        Group group = rig.group(feed);
        group.join(broker, message -> {
            if (message.payload().key().equals("cause")) {
                var unused = broker.publishAsync(effects, "effect");
            }
        });
        Tap tap = rig.tap(broker);
        tap.outflow().stall(call -> call.is(Op.SEND, effects));

        Receipt cause = feed.publish(broker, "cause");
        group.awaitAll();
        awaitAcked(rig, broker, feed, feed.publish(broker, "marker"));
        assertThat(tap.intake(feed.topic()).ackedIds()).doesNotContain(cause.id());

        tap.outflow().release();
        awaitAcked(rig, broker, feed, cause);
        inbox.awaitPayload("effect");
    }

    @Test
    default void handlersFailedPublishFailsItsAttempt(Rig rig) {
        MessageBroker broker = rig.connect();
        Topic<String> causes = rig.textTopic();
        Topic<String> effects = rig.textTopic();
        Inbox<String> inbox = rig.inbox(broker, effects);
        rig.tap(broker).fail(Fault.UNAVAILABLE, 1, call -> call.is(Op.SEND, effects));
        broker.subscribe(causes, SubscribeOptions.group(rig.name("group")).retry(RetryCases.quickly(3)), message -> {
            var unused = broker.publishAsync(effects, "attempt " + message.attempt());
        });

        broker.publish(causes, "cause");

        assertThat(inbox.awaitFirst().payload()).isEqualTo("attempt 2");
    }

    @Test
    @Order(1)
    default void slowAndBufferedMessagesAreHandledOnceBeyondTheLease(Rig rig) throws Exception {
        Feed feed = rig.feed();
        Group group = rig.group(feed);
        Gate gate = rig.gate();
        MessageBroker broker = rig.connect();
        MessageBroker rival = rig.connect();
        Set<MessageBroker> ready = ConcurrentHashMap.newKeySet();
        for (MessageBroker instance : List.of(broker, rival)) {
            group.join(instance, group.options().concurrency(2), message -> {
                ready.add(instance);
                if (message.payload().key().matches("k\\d+")) {
                    gate.pass();
                }
            });
        }
        feed.publishUntil(broker, "both instances have had work", () -> ready.size() == 2);

        feed.publish(broker, 20, 3);
        gate.awaitArrivals(2);
        // Time itself is the hazard here: no event marks a lease that did not run out.
        Thread.sleep(rig.lease().toMillis() * 3 / 2);
        gate.open();

        group.awaitAllAndMarkers(broker).assertFaultless();
        assertThat(group.runs()).allMatch(Run::succeeded);
    }

    private static void awaitAcked(Rig rig, MessageBroker broker, Feed feed, Receipt receipt) {
        rig.eventually(() -> assertThat(rig.tap(broker).intake(feed.topic()).ackedIds())
                .as("acknowledged messages")
                .contains(receipt.id()));
    }
}

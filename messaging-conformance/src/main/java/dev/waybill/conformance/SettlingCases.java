package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.MessageBroker;
import dev.waybill.Receipt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.conformance.Call.Op;
import dev.waybill.spi.TransportException.Fault;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Promise 4: a message is settled only when it is safe, and with no fault it is handled once. */
interface SettlingCases {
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
        tap.intake(feed.topic()).awaitAcked(rig, feed.publish(broker, "marker"));
        assertThat(tap.intake(feed.topic()).ackedIds()).doesNotContain(cause.id());

        tap.outflow().release();
        tap.intake(feed.topic()).awaitAcked(rig, cause);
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
    default void slowAndBufferedKeyedMessagesAreHandledOnceBeyondTheLease(Rig rig) throws Exception {
        outwaitTheLease(rig, rig.feed()).assertFaultless();
    }

    @Test
    @Order(1)
    default void slowAndBufferedUnkeyedMessagesAreHandledOnceBeyondTheLease(Rig rig) throws Exception {
        History history = outwaitTheLease(rig, new Feed(rig, Topic.of(rig.name("topic"), Item.class)));

        assertThat(history.runs()).extracting(Run::item).as("messages handled").doesNotHaveDuplicates();
    }

    /** Holds more messages than can run, while a rival with idle workers would take any that came free. */
    private static History outwaitTheLease(Rig rig, Feed feed) throws Exception {
        Group group = rig.group(feed);
        Gate gate = rig.gate();
        MessageBroker slow = rig.connect();
        MessageBroker rival = rig.connect();
        AtomicBoolean holding = new AtomicBoolean();
        group.join(slow, group.options().concurrency(2), message -> {
            if (holding.get()) {
                gate.pass();
            }
        });
        group.join(rival);
        feed.publishUntil(slow, "both instances have had work", () -> group.hasRunOn(slow) && group.hasRunOn(rival));

        holding.set(true);
        feed.publishUntil(slow, "the workers are busy", () -> gate.arrivals() == 2);
        feed.publish(slow, 20, 3);
        // Time itself is the hazard here: no event marks a lease that did not run out.
        Thread.sleep(1_000 + rig.tap(slow).intake(feed.topic()).lease().toMillis() * 5 / 4);
        gate.open();

        History history = group.awaitAllAndMarkers(slow);
        assertThat(history.runs().stream().filter(run -> !run.succeeded()))
                .as("handlers cut off")
                .isEmpty();
        return history;
    }
}

package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Deduplication;
import dev.waybill.DeduplicationStore;
import dev.waybill.IngressBehavior;
import dev.waybill.MessageBroker;
import dev.waybill.PublishOptions;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Of the copies of a message, one succeeds. */
interface DeduplicationCases {
    @Test
    @Order(2)
    default void copiesOnTwoInstancesRunOneAtATimeUntilOneSucceeds(Rig rig) {
        Topic<String> topic = rig.textTopic().partitions(2);
        SubscribeOptions group = SubscribeOptions.group(rig.name("group")).retry(RetryCases.quickly(2));
        Deduplication deduplication = Deduplication.over(DeduplicationStore.inMemory(10_000));
        Set<MessageBroker> reached = ConcurrentHashMap.newKeySet();
        Set<MessageBroker> reachedByACopy = ConcurrentHashMap.newKeySet();
        AtomicInteger unsettledCopies = new AtomicInteger();
        Gate gate = rig.gate();
        MessageBroker publisher = rig.connect();
        for (MessageBroker broker : List.of(publisher, rig.connect())) {
            IngressBehavior watch = (message, chain) -> {
                reached.add(broker);
                if (message.id().equals("copy")) {
                    reachedByACopy.add(broker);
                    chain.proceed();
                    unsettledCopies.decrementAndGet();
                }
            };
            broker.subscribe(topic, group.behavior(watch).behavior(deduplication), message -> {
                gate.pass();
                if (gate.arrivals() == 1) {
                    throw new IOException("The first one fails.");
                }
            });
        }
        rig.await("both instances have had work", () -> {
            publisher.publish(topic, "probe");
            return reached.size() == 2;
        });

        rig.await("both instances have a copy", () -> {
            unsettledCopies.incrementAndGet();
            publisher.publish(topic, "x", PublishOptions.defaults().id("copy"));
            return reachedByACopy.size() == 2;
        });
        gate.awaitArrivals(1);
        rig.tap(publisher).intake(topic).awaitQuiet(rig);
        assertThat(gate.arrivals()).as("copies running at once").isEqualTo(1);
        gate.open();

        rig.await("every copy is settled", () -> unsettledCopies.get() <= 0);
        assertThat(gate.arrivals()).as("calls: one failure and one success").isEqualTo(2);
    }

    @Test
    default void replayedLetterGetsThroughOnceAndGroupsDoNotShareTheirRecords(Rig rig) {
        Deduplication deduplication = Deduplication.over(DeduplicationStore.inMemory(100));
        Failing failing = new Failing(rig, builder -> builder.ingress(deduplication));
        Inbox<String> other = rig.inbox(failing.broker, failing.topic);
        failing.bury("original");
        other.awaitPayload("original");

        failing.mend();
        failing.letters().replay();
        failing.handled.awaitPayload("original");
        failing.broker.publish(failing.topic, "copy", PublishOptions.defaults().id("original"));
        failing.broker.publish(failing.topic, "marker");

        for (Inbox<String> inbox : List.of(failing.handled, other)) {
            inbox.awaitPayload("marker");
            assertThat(inbox.payloads()).containsExactly("original", "marker");
        }
    }
}

package dev.waybill.conformance;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.BrokerAccessException;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingException;
import dev.waybill.PermanentFailureException;
import dev.waybill.Pull;
import dev.waybill.PullOptions;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.conformance.Call.Op;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A caller can read messages itself, and whatever it has not finished with goes back to the group. */
interface PullCases {
    @Test
    default void leavingAPullEarlyHandsBackTheLastMessageAndTheRest(Rig rig) {
        MessageBroker broker = rig.connect();
        Feed feed = rig.feed();
        Group group = rig.group(feed).declare(broker);
        feed.publish(broker, 4, 6);
        List<Item> finished = new ArrayList<>();

        try (Pull<Message<Item>> pull = broker.pull(feed.topic(), group.options(), patiently(rig))) {
            while (finished.size() < 7) {
                finished.add(pull.next().payload());
            }
            assertThat(finished).doesNotContain(pull.next().payload());
        }
        try (Stream<Message<Item>> stream = broker.pull(feed.topic(), group.options(), patiently(rig)).stream()) {
            stream.limit(5).forEach(message -> finished.add(message.payload()));
        }
        try (Stream<Message<Item>> stream = broker.pull(feed.topic(), group.options(), patiently(rig)).stream()) {
            stream.limit(12).forEach(message -> finished.add(message.payload()));
        }

        assertThat(finished).as("what the pulls finished").containsExactlyInAnyOrderElementsOf(feed.confirmed());
        assertThat(finished.stream().collect(groupingBy(Item::key)).values())
                .allSatisfy(key -> assertThat(key).extracting(Item::number).isSorted());
    }

    @Test
    default void explicitPullSettlesOnlyWhenToldAndStopsAtItsHighWaterMark(Rig rig) {
        MessageBroker broker = rig.connect();
        Feed feed = new Feed(rig, Topic.of(rig.name("topic"), Item.class).partitions(1));
        Group group = rig.group(feed).declare(broker);
        feed.publish(broker, 12, 1);
        Set<Item> left = new HashSet<>(feed.confirmed());

        PullOptions explicitly = patiently(rig).settlingExplicitly().highWaterMark(5);
        try (Pull<Message<Item>> pull = broker.pull(feed.topic(), group.options(), explicitly)) {
            List<Message<Item>> held = Stream.generate(pull::next).limit(5).toList();
            assertThatThrownBy(pull::hasNext)
                    .isInstanceOf(MessagingException.class)
                    .hasMessageContaining("settle");
            assertThat(rig.tap(broker).intake(feed.topic()).ackedIds()).isEmpty();

            pull.fail(held.get(2), new PermanentFailureException("Not this one."));
            pull.settle();
            held.forEach(message -> left.remove(message.payload()));
            Letters.awaitWritten(rig, broker, 1);
            assertThat(rig.heard(broker).deadLetters)
                    .extracting(Message::id)
                    .containsExactly(held.get(2).id());
            assertThat(left).contains(pull.next().payload(), pull.next().payload());
        }

        Inbox<Item> successor = rig.inbox(broker, feed.topic(), group.options());
        successor.await(left.size());
        assertThat(successor.payloads()).containsExactlyInAnyOrderElementsOf(left);
    }

    @Test
    default void pullEndsWhenIdleOrClosedAndThrowsWhatKeptItFromStarting(Rig rig) throws Exception {
        MessageBroker broker = rig.connect();
        Topic<String> topic = rig.textTopic();
        PullOptions briefly = PullOptions.defaults().idleTimeout(Duration.ofMillis(50));
        try (Pull<Message<String>> idle = broker.pull(topic, SubscribeOptions.broadcast(), briefly)) {
            assertThat(idle.hasNext()).isFalse();
        }

        Pull<Message<String>> endless = broker.pull(topic, SubscribeOptions.broadcast(), PullOptions.defaults());
        CompletableFuture<Thread> started = new CompletableFuture<>();
        Future<?> reading = rig.start(() -> {
            started.complete(Thread.currentThread());
            assertThatThrownBy(endless::next).isInstanceOf(NoSuchElementException.class);
        });
        Thread reader = rig.result(started);
        rig.await("the reader blocks", () -> reader.getState() != Thread.State.RUNNABLE);
        endless.close();
        rig.result(reading);

        Topic<String> forbidden = rig.textTopic();
        rig.tap(broker).fail(Fault.DENIED, call -> call.is(Op.DECLARE, forbidden));
        try (Pull<Message<String>> refused = broker.pull(forbidden, rig.name("group"))) {
            assertThatThrownBy(refused::next).isInstanceOf(BrokerAccessException.class);
        }
        assertThat(broker.subscriptions()).isEmpty();
    }

    /** Gives up when the kit would. */
    private static PullOptions patiently(Rig rig) {
        return PullOptions.defaults().idleTimeout(rig.patience());
    }
}

package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.MessageBroker;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.Window;
import dev.waybill.conformance.Call.Op;
import dev.waybill.spi.TransportException.Fault;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Promise 9: memory is bounded, in messages and in bytes, on the way out and on the way in. */
interface BoundedMemoryCases {
    int KIB = 1024;

    @Test
    default void publishersWaitWhenTooManyMessagesAreUnconfirmed(Rig rig) throws Exception {
        MessageBroker broker = rig.connect(builder -> builder.option("sendWindowMessages", "100"));

        publishUntilBlocked(
                rig,
                broker,
                1,
                outflow -> assertThat(outflow.unreported())
                        .as("unconfirmed messages")
                        .isBetween(50, 101));
    }

    @Test
    default void publishersWaitWhenTooManyBytesAreUnconfirmed(Rig rig) throws Exception {
        MessageBroker broker = rig.connect(builder -> builder.option("sendWindowBytes", "256KiB"));

        publishUntilBlocked(
                rig,
                broker,
                4 * KIB,
                outflow -> assertThat(outflow.unreportedBytes())
                        .as("unconfirmed bytes")
                        .isBetween(128L * KIB, 261L * KIB));
    }

    /**
     * Stalls the link under a publisher, checks the port once the publisher waits, and then lets everything through.
     */
    private static void publishUntilBlocked(Rig rig, MessageBroker broker, int size, Consumer<Outflow> check)
            throws Exception {
        int count = 400;
        Topic<byte[]> topic = Topic.bytes(rig.name("topic")).partitions(1);
        Inbox<byte[]> inbox = rig.inbox(broker, topic);
        broker.publish(topic, new byte[size]);
        Outflow outflow = rig.tap(broker).outflow();
        outflow.stall(call -> true);
        CompletableFuture<Thread> publisher = new CompletableFuture<>();
        Queue<Future<Receipt>> sends = new ConcurrentLinkedQueue<>();

        Future<?> publishing = rig.start(() -> {
            publisher.complete(Thread.currentThread());
            IntStream.range(1, count).forEach(i -> sends.add(broker.publishAsync(topic, new byte[size])));
        });
        Thread thread = rig.result(publisher);
        rig.eventually(() -> {
            assertThat(thread.getState()).isIn(Thread.State.WAITING, Thread.State.TIMED_WAITING);
            check.accept(outflow);
        });
        assertThat(publishing).as("the publisher, which must wait").isNotDone();
        outflow.release();

        rig.result(publishing);
        for (Future<Receipt> send : sends) {
            rig.result(send);
        }
        assertThat(inbox.await(count)).hasSize(count);
    }

    @Test
    default void failedPublishesGiveTheirRoomBack(Rig rig) throws Exception {
        MessageBroker broker = rig.connect(builder -> builder.option("sendWindowMessages", "4"));
        Feed feed = rig.feed();
        Group group = rig.group(feed);
        group.join(broker);
        Sabotage sabotage = rig.tap(broker).fail(Fault.UNAVAILABLE, call -> call.op() == Op.SEND);
        Burst burst = new Burst(rig, feed);

        rig.result(rig.start(() -> IntStream.range(0, 100).forEach(i -> burst.publish(broker, "k" + i % 2))));
        assertThat(burst.settle()).hasSize(100);
        sabotage.end();

        feed.publish(broker, 2, 10);
        group.awaitAll().assertFaultless();
    }

    @Test
    default void subscriptionHoldsABoundedNumberOfMessages(Rig rig) {
        Window window = new Window(100, 32 * KIB * KIB);

        // One key is one partition on any broker. One fetch, which is smaller than the window, may overshoot.
        receiveBacklog(
                rig,
                window,
                1,
                2_000,
                1,
                intake -> assertThat(intake.messages()).as("messages held").isLessThanOrEqualTo(2 * window.messages()));
    }

    @Test
    default void subscriptionHoldsABoundedNumberOfBytes(Rig rig) {
        Window window = new Window(4_000, KIB * KIB);

        receiveBacklog(
                rig,
                window,
                16,
                512,
                16 * KIB,
                intake -> assertThat(intake.bytes()).as("bytes held").isLessThanOrEqualTo(2 * window.bytes()));
    }

    @Test
    default void messagesLargerThanBothWindowsStillGetThrough(Rig rig) {
        MessageBroker broker = rig.connect(builder -> builder.option("sendWindowBytes", "16KiB"));
        Topic<byte[]> topic = Topic.bytes(rig.name("topic"));
        Inbox<byte[]> inbox = rig.inbox(
                broker, topic, SubscribeOptions.group(rig.name("group")).window(1, KIB));

        broker.publishAll(topic, Collections.nCopies(5, new byte[64 * KIB]));

        assertThat(inbox.await(5)).hasSize(5);
    }

    /**
     * Offers a backlog to stuck handlers, checks the port once fetching has stopped, and then lets them work it off.
     */
    private static void receiveBacklog(Rig rig, Window window, int keys, int count, int size, Consumer<Intake> check) {
        MessageBroker broker = rig.connect();
        Topic<byte[]> topic = Topic.bytes(rig.name("topic")).keyed().partitions(4);
        String group = rig.name("group");
        broker.admin().declare(topic, group);
        Random random = new Random(count);
        List<byte[]> bodies = Stream.generate(() -> new byte[size]).limit(count).toList();
        bodies.forEach(random::nextBytes);
        broker.publishAll(topic, bodies, body -> PublishOptions.defaults().key("k" + random.nextInt(keys)));
        Gate gate = rig.gate();

        broker.subscribe(
                topic, SubscribeOptions.group(group).window(window.messages(), window.bytes()), message -> gate.pass());
        gate.awaitArrivals(1);
        Intake intake = rig.tap(broker).intake(topic);
        intake.awaitQuiet(rig);
        check.accept(intake);

        gate.open();
        gate.awaitArrivals(count);
        assertThat(intake.messages()).as("messages delivered").isEqualTo(count);
    }
}

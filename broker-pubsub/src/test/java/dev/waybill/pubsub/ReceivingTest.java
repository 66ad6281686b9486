package dev.waybill.pubsub;

import static dev.waybill.SubscribeOptions.broadcast;
import static dev.waybill.SubscribeOptions.group;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.api.gax.core.NoCredentialsProvider;
import com.google.api.gax.grpc.InstantiatingGrpcChannelProvider;
import com.google.pubsub.v1.AcknowledgeRequest;
import com.google.pubsub.v1.ModifyAckDeadlineRequest;
import com.google.pubsub.v1.PullRequest;
import com.google.pubsub.v1.PullResponse;
import com.google.pubsub.v1.ReceivedMessage;
import dev.waybill.MessageBroker;
import dev.waybill.Topic;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReceivingTest extends PubSubCase {
    private final CountDownLatch gate = new CountDownLatch(1);
    private final List<String> started = new CopyOnWriteArrayList<>();
    private final List<String> interrupted = new CopyOnWriteArrayList<>();

    @Test
    @SuppressWarnings("deprecation")
    void onTheServicePullsWaitForMessagesAfterOneThatDoesNot() {
        MessageBroker broker = connectAsIfReal();
        List<String> got = payloads(broker, KEYED, group("billing").withoutDeadLetters());
        List<String> texts = IntStream.range(0, 300).mapToObj(i -> "a" + i).toList();

        operator.publishAll(KEYED, texts);

        eventually(() -> assertThat(got).containsExactlyElementsOf(texts));
        assertThat(wire.sent(PullRequest.class))
                .allMatch(pull -> pull.getMaxMessages() >= 1 && pull.getMaxMessages() <= 1_000)
                .extracting(PullRequest::getReturnImmediately)
                .startsWith(true, false)
                .containsOnlyOnce(true);
    }

    @Test
    void waitingPullsAreSpreadOverConnectionsWhichCloseWithTheBroker() {
        List<ManagedChannel> channels = new CopyOnWriteArrayList<>();
        PubSubCustomizer plaintext = settings -> settings.setCredentialsProvider(NoCredentialsProvider.create())
                .setTransportChannelProvider(((InstantiatingGrpcChannelProvider) settings.getTransportChannelProvider())
                        .toBuilder()
                                .setChannelConfigurator(channel -> channel.usePlaintext())
                                .setChannelPrimer(channels::add)
                                .build());
        Topic<String> topic = PLAIN.allowingNoSubscribers();

        try (MessageBroker broker = MessageBroker.builder()
                .url(url("endpoint"))
                .customize(plaintext)
                .build()) {
            int before = channels.size();
            List<List<String>> copies = IntStream.range(0, 15)
                    .mapToObj(i -> payloads(broker, topic, broadcast()))
                    .toList();
            broker.publish(topic, "x");

            eventually(() -> assertThat(copies).containsOnly(List.of("x")));
            assertThat(channels).hasSize(before + 2);
        }
        assertThat(channels).allMatch(ManagedChannel::isShutdown);
    }

    @Test
    void passingTroubleInterruptsNoHandlerAndRepeatsNothing() {
        subscribeBehindTheGate(connect(), PLAIN);
        operator.publish(PLAIN, "held");
        eventually(() -> assertThat(started).hasSize(1));

        for (Status status : List.of(Status.UNAVAILABLE, Status.RESOURCE_EXHAUSTED, Status.DEADLINE_EXCEEDED)) {
            wire.fail(status, 1, PullRequest.class::isInstance);
            wire.fail(status, 1, AcknowledgeRequest.class::isInstance);
        }
        operator.publish(PLAIN, "next");
        eventually(() -> assertThat(started).hasSize(2));
        gate.countDown();

        eventually(() -> assertThat(wire.sent(AcknowledgeRequest.class)).hasSizeGreaterThan(3));
        assertThat(started).containsExactly("held", "next");
        assertThat(interrupted).isEmpty();
    }

    @Test
    void receiverThatFailsForGoodIsRebuilt() {
        MessageBroker broker = connect();
        List<String> got = payloads(broker, KEYED, group("billing"));

        wire.fail(Status.PERMISSION_DENIED, PullRequest.class);
        eventually(() -> assertThat(broker.health().problems())
                .anyMatch(problem -> problem.contains("pubsub.subscriptions.consume")));
        operator.publish(KEYED, "a1");
        wire.relent();

        eventually(() -> assertThat(got).containsExactly("a1"));
        eventually(() -> assertThat(broker.health().problems()).isEmpty());
    }

    @Test
    void handlerWhoseLeaseCannotBeRenewedIsInterruptedAndItsKeyReplaysInOrder() {
        operator.admin().declare(KEYED, "billing");
        operator.publishAll(KEYED, List.of("a1", "a2", "a3"));
        wire.fail(Status.UNAVAILABLE, ModifyAckDeadlineRequest.class);
        subscribeBehindTheGate(connect(), KEYED);

        eventually(() -> assertThat(interrupted).containsExactly("a1"));
        wire.relent();
        gate.countDown();

        eventually(() -> assertThat(started).containsExactly("a1", "a1", "a2", "a3"));
    }

    @Test
    void longerDeadlineIsAskedForOnReceipt() {
        subscribeBehindTheGate(connect(builder -> builder.option("ackDeadlineSeconds", "600")), PLAIN);

        operator.publish(PLAIN, "x");

        eventually(() -> assertThat(wire.sent(ModifyAckDeadlineRequest.class))
                .extracting(ModifyAckDeadlineRequest::getAckDeadlineSeconds)
                .containsExactly(600));
        gate.countDown();
    }

    @Test
    void noAcknowledgementOfAKeyFollowsOneThatFailed() {
        operator.admin().declare(KEYED, "billing");
        operator.publishAll(KEYED, List.of("a0", "a1", "a2"));
        List<String> got = new CopyOnWriteArrayList<>();
        CompletableFuture<CompletableFuture<Status>> verdict = new CompletableFuture<>();
        connect().subscribe(KEYED, "billing", message -> {
            // The first pull brings one message, and the second the other two.
            if (got.size() == 1) {
                verdict.complete(wire.hold(AcknowledgeRequest.class));
            } else if (got.size() == 2) {
                eventually(() -> assertThat(wire.sent(AcknowledgeRequest.class)).hasSize(2));
            }
            got.add(message.payload());
        });
        eventually(() -> assertThat(got).hasSize(3));
        int pulls = wire.sent(PullRequest.class).size();
        eventually(() -> assertThat(wire.sent(PullRequest.class)).hasSizeGreaterThan(pulls + 5));
        assertThat(wire.sent(AcknowledgeRequest.class)).hasSize(2);

        verdict.join().complete(Status.FAILED_PRECONDITION);

        eventually(() -> assertThat(got).containsExactly("a0", "a1", "a2", "a1", "a2"));
    }

    @Test
    void copyOfAnUnkeyedMessageThatIsStillHeldIsNotHandled() {
        assertThat(handledWhenSentTwice(PLAIN)).containsExactly("a1");
    }

    @Test
    void replayOfAKeyThatIsStillHeldRunsAndOnlyItIsAcknowledged() {
        assertThat(handledWhenSentTwice(KEYED)).containsExactly("a1", "a1");
    }

    /** The first copy has an ack id that the emulator would refuse. */
    private List<String> handledWhenSentTwice(Topic<String> topic) {
        AtomicBoolean done = new AtomicBoolean();
        wire.rewrite(PullResponse.class, answer -> {
            List<ReceivedMessage> messages = new ArrayList<>(answer.getReceivedMessagesList());
            if (!messages.isEmpty() && done.compareAndSet(false, true)) {
                messages.add(0, messages.get(0).toBuilder().setAckId("stale").build());
            }
            return PullResponse.newBuilder().addAllReceivedMessages(messages).build();
        });
        MessageBroker broker = connect();
        List<String> got = payloads(broker, topic, group("billing"));
        operator.publish(topic, "a1");
        eventually(() -> assertThat(wire.sent(AcknowledgeRequest.class)).isNotEmpty());
        broker.close();
        assertThat(wire.sent(AcknowledgeRequest.class))
                .flatExtracting(AcknowledgeRequest::getAckIdsList)
                .hasSize(1)
                .doesNotContain("stale");
        return got;
    }

    @Test
    void keyWithALongBacklogBehindASlowMessageHoldsUpNoOther() {
        operator.admin().declare(KEYED, "billing");
        for (String key : List.of("a", "b", "c")) {
            operator.publishAll(
                    KEYED, IntStream.range(0, 300).mapToObj(i -> key + i).toList());
        }
        connect().subscribe(KEYED, group("billing").concurrency(4), message -> {
            started.add(message.payload());
            if (message.payload().matches("[abc]1")) {
                gate.await();
            }
        });
        operator.publish(KEYED, "z0");

        try {
            eventually(() -> assertThat(started).contains("a1", "b1", "c1", "z0"));
        } finally {
            gate.countDown();
        }
    }

    private void subscribeBehindTheGate(MessageBroker broker, Topic<String> topic) {
        broker.subscribe(topic, group("billing").withoutDeadLetters(), message -> {
            started.add(message.payload());
            try {
                gate.await();
            } catch (InterruptedException e) {
                interrupted.add(message.payload());
                throw e;
            }
        });
    }
}

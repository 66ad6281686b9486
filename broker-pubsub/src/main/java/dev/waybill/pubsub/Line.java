package dev.waybill.pubsub;

import com.google.cloud.pubsub.v1.stub.SubscriberStub;
import com.google.common.collect.Lists;
import com.google.pubsub.v1.AcknowledgeRequest;
import com.google.pubsub.v1.ModifyAckDeadlineRequest;
import com.google.pubsub.v1.PullRequest;
import com.google.pubsub.v1.PullResponse;
import dev.waybill.spi.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The calls that one receiver makes on its subscription. None blocks. */
record Line(String subscription, SubscriberStub client, Calls calls) {
    /** A request may have 512 kB, and an ack id takes about 200 bytes. */
    static final int MOST_IDS = 1_000;

    private static final Duration LONG_POLL = Duration.ofSeconds(60);

    /** One attempt, which Pub/Sub may hold until it has messages if {@code wait} is true. */
    CompletableFuture<PullResponse> pull(int max, boolean wait) {
        return calls.once(
                Action.CONSUME,
                subscription,
                client.pullCallable(),
                request(max, wait),
                Deadline.after(wait ? LONG_POLL : Leases.SHORTEST));
    }

    /** Asks for one message without waiting, until Pub/Sub answers. */
    CompletableFuture<PullResponse> probe() {
        return calls.retrying(
                Action.CONSUME,
                subscription,
                client.pullCallable(),
                request(1, false),
                Deadline.after(Leases.SHORTEST));
    }

    CompletableFuture<?> acknowledge(List<String> ackIds, Deadline deadline) {
        return inParts(ackIds, part -> {
            AcknowledgeRequest request = AcknowledgeRequest.newBuilder()
                    .setSubscription(subscription)
                    .addAllAckIds(part)
                    .build();
            return calls.retrying(Action.CONSUME, subscription, client.acknowledgeCallable(), request, deadline);
        });
    }

    /** Has the leases end that long from now. */
    CompletableFuture<?> extend(List<String> ackIds, Duration lease, Deadline deadline) {
        return inParts(ackIds, part -> {
            ModifyAckDeadlineRequest request = ModifyAckDeadlineRequest.newBuilder()
                    .setSubscription(subscription)
                    .addAllAckIds(part)
                    .setAckDeadlineSeconds((int) lease.toSeconds())
                    .build();
            return calls.retrying(Action.CONSUME, subscription, client.modifyAckDeadlineCallable(), request, deadline);
        });
    }

    @SuppressWarnings("deprecation") // Nothing else gets a prompt answer from an empty subscription.
    private PullRequest request(int max, boolean wait) {
        return PullRequest.newBuilder()
                .setSubscription(subscription)
                .setMaxMessages(max)
                .setReturnImmediately(!wait)
                .build();
    }

    private static CompletableFuture<?> inParts(
            List<String> ackIds, Function<List<String>, CompletableFuture<?>> call) {
        return CompletableFuture.allOf(
                Lists.partition(ackIds, MOST_IDS).stream().map(call).toArray(CompletableFuture<?>[]::new));
    }
}

package dev.waybill.pubsub;

import static dev.waybill.SubscribeOptions.broadcast;
import static dev.waybill.SubscribeOptions.group;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.pubsub.v1.ListTopicSubscriptionsRequest;
import com.google.pubsub.v1.ListTopicSubscriptionsResponse;
import com.google.pubsub.v1.PublishRequest;
import com.google.pubsub.v1.PubsubMessage;
import dev.waybill.MessageBroker;
import dev.waybill.NoSubscribersException;
import dev.waybill.PermanentFailureException;
import dev.waybill.PublishException;
import dev.waybill.Receipt;
import io.grpc.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SendingTest extends PubSubCase {
    @Test
    void failedKeyFailsWhatIsBehindItSparesOthersAndWorksAgain() {
        List<String> got = payloads(operator, KEYED, group("billing"));
        MessageBroker broker = connect();
        CompletableFuture<Status> verdict = wire.hold(PublishRequest.class);
        CompletableFuture<Receipt> first = broker.publishAsync(KEYED, "a1");
        eventually(() -> assertThat(wire.sent(PublishRequest.class)).hasSize(1));
        CompletableFuture<Receipt> behind = broker.publishAsync(KEYED, "a2");
        broker.publish(KEYED, "b1");

        verdict.complete(Status.FAILED_PRECONDITION);

        assertThat(failure(first).isOutcomeUnknown()).isFalse();
        assertThat(failure(behind).isOutcomeUnknown()).isFalse();
        broker.publish(KEYED, "a3");
        eventually(() -> assertThat(got).containsExactlyInAnyOrder("b1", "a3"));
    }

    @Test
    void batchesKeepToOneKeyAndToTheLimitsAndKeepTheirOrderThroughARetry() {
        operator.admin().declare(KEYED, "billing");
        MessageBroker broker = connect();
        CompletableFuture<Status> verdict = wire.hold(PublishRequest.class);
        List<String> texts = IntStream.range(0, 2_500)
                .mapToObj(i -> "a" + i + (i > 2_480 ? "x".repeat(600_000) : ""))
                .toList();

        List<CompletableFuture<Receipt>> sends =
                texts.stream().map(text -> broker.publishAsync(KEYED, text)).toList();
        eventually(() -> assertThat(wire.sent(PublishRequest.class)).hasSize(1));
        broker.publishAll(KEYED, List.of("b1", "c1", "b2", "c2"));
        verdict.complete(Status.UNAVAILABLE);

        sends.forEach(send -> assertThat(send).succeedsWithin(PATIENCE));
        List<PublishRequest> requests = wire.sent(PublishRequest.class);
        assertThat(requests).hasSizeLessThan(40).allSatisfy(request -> {
            assertThat(request.getMessagesCount()).isLessThanOrEqualTo(1_000);
            assertThat(request.getSerializedSize()).isLessThan(10_000_000);
            assertThat(request.getMessagesList().stream()
                            .map(PubsubMessage::getOrderingKey)
                            .distinct())
                    .hasSize(1);
        });
        assertThat(requests.stream()
                        .skip(1)
                        .flatMap(request -> request.getMessagesList().stream())
                        .map(message -> message.getData().toStringUtf8())
                        .filter(text -> text.startsWith("a")))
                .containsExactlyElementsOf(texts);
    }

    @Test
    void deadLettersAreStoredInTheOrderWrittenThoughARequestIsRepeated() {
        List<String> texts = List.of("a1", "a2", "a3");
        List<String> seen = new CopyOnWriteArrayList<>();
        operator.subscribe(KEYED, "billing", message -> {
            if (texts.contains(message.payload())) {
                throw new PermanentFailureException("Always.");
            }
            seen.add(message.payload());
        });
        operator.publishAll(KEYED, List.of("a1", "a2", "a3", "a-marker"));
        eventually(() -> assertThat(seen).isNotEmpty());
        wire.fail(
                Status.UNAVAILABLE,
                1,
                request -> request instanceof PublishRequest copy
                        && copy.getMessages(0).getData().toStringUtf8().equals("a2"));

        connect().deadLetters(KEYED, "billing").discard(letter -> false);

        assertThat(buried()).isEqualTo(texts);
    }

    private List<String> buried() {
        List<String> texts = new ArrayList<>();
        operator.deadLetters(KEYED, "billing").discard(letter -> !texts.add(new String(letter.body(), UTF_8)));
        return texts;
    }

    @Test
    void throttlingIsRiddenOut() {
        operator.admin().declare(PLAIN, "billing");
        wire.fail(Status.RESOURCE_EXHAUSTED, 3, PublishRequest.class::isInstance);

        connect().publish(PLAIN, "x");

        assertThat(wire.sent(PublishRequest.class)).hasSize(4);
    }

    @Test
    void endlessThrottlingBacksOffAndEndsWithAKnownOutcome() {
        operator.admin().declare(PLAIN, "billing");
        wire.fail(Status.RESOURCE_EXHAUSTED, PublishRequest.class);
        MessageBroker broker = connect(builder -> builder.sendTimeout(Duration.ofSeconds(4)));

        PublishException failure = failure(broker.publishAsync(PLAIN, "x"));

        assertThat(failure).hasMessageContaining("quota");
        assertThat(failure.isOutcomeUnknown()).isFalse();
        assertThat(wire.sent(PublishRequest.class)).hasSizeLessThan(10);
    }

    @Test
    void refusalAfterAnUnansweredAttemptLeavesTheOutcomeUnknown() {
        operator.admin().declare(PLAIN, "billing");
        wire.fail(Status.UNAVAILABLE, 1, PublishRequest.class::isInstance);
        wire.fail(Status.PERMISSION_DENIED, PublishRequest.class);

        assertThat(failure(connect().publishAsync(PLAIN, "x")).isOutcomeUnknown())
                .isTrue();
    }

    @Test
    void closingReportsWhatIsUnderWayAndWhatWaits() {
        operator.admin().declare(KEYED, "billing");
        MessageBroker broker = connect(builder -> builder.closeTimeout(Duration.ofMillis(300)));
        var unused = wire.hold(PublishRequest.class);
        CompletableFuture<Receipt> underWay = broker.publishAsync(KEYED, "a1");
        CompletableFuture<Receipt> waiting = broker.publishAsync(KEYED, "a2");
        eventually(() -> assertThat(wire.sent(PublishRequest.class)).hasSize(1));

        broker.close();

        assertThat(failure(underWay).isOutcomeUnknown()).isTrue();
        assertThat(failure(waiting).isOutcomeUnknown()).isFalse();
    }

    @Test
    void broadcastIsNoGroupAndARefusalIsNotRemembered() {
        List<String> heard = payloads(operator, PLAIN, broadcast());
        MessageBroker broker = connect();

        assertThatThrownBy(() -> broker.publish(PLAIN, "refused")).isInstanceOf(NoSubscribersException.class);
        operator.admin().declare(PLAIN, "billing");
        broker.publish(PLAIN, "kept");

        eventually(() -> assertThat(heard).containsExactly("kept"));
    }

    @Test
    void lookForGroupsTurnsPagesAndIsRemembered() {
        operator.admin().declare(PLAIN, "billing");
        wire.rewrite(
                ListTopicSubscriptionsResponse.class,
                page -> wire.sent(ListTopicSubscriptionsRequest.class).size() > 1
                        ? page
                        : page.toBuilder()
                                .clearSubscriptions()
                                .setNextPageToken(page.getSubscriptions(0))
                                .build());
        MessageBroker broker = connect();

        Collections.nCopies(3, "x").forEach(text -> broker.publish(PLAIN, text));

        assertThat(wire.sent(ListTopicSubscriptionsRequest.class))
                .extracting(ListTopicSubscriptionsRequest::getPageToken)
                .containsExactly("", subscription("plain~billing"));
    }

    private static PublishException failure(CompletableFuture<Receipt> send) {
        assertThat(send).failsWithin(PATIENCE);
        return (PublishException)
                send.handle((receipt, thrown) -> thrown instanceof PublishException ? thrown : thrown.getCause())
                        .join();
    }
}

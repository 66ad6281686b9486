package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.BrokerClosedException;
import dev.waybill.Endpoint;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingException;
import dev.waybill.Receipt;
import dev.waybill.RequestOptions;
import dev.waybill.RespondOptions;
import dev.waybill.Responder;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Subscription.Status;
import dev.waybill.Topic;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Promise 8: closing loses and repeats nothing. */
interface ClosingCases {
    @Test
    default void closeSettlesWhatFinishedAndHandsBackTheRest(Rig rig) throws Exception {
        MessageBroker broker = rig.connect();
        Feed feed = rig.feed();
        Group group = rig.group(feed).declare(broker);
        feed.publish(broker, 40, 25);
        Gate gate = rig.gate();
        SubscribeOptions options =
                group.options().concurrency(8).window(100, 1 << 20).retry(RetryPolicy.attempts(1));
        Subscription subscription = group.join(broker, options, message -> {
            if (message.payload().number() >= 2) {
                gate.pass();
            }
        });
        gate.awaitArrivals(8);

        Future<?> closing = startClosing(rig, broker, subscription);
        gate.open();
        rig.result(closing);

        assertThat(subscription.status()).isEqualTo(Status.CLOSED);
        assertThat(group.runs())
                .as("calls before the close")
                .allMatch(Run::succeeded)
                .hasSizeLessThan(1_000);
        MessageBroker successor = rig.connect();
        group.join(successor);
        group.awaitAllAndMarkers(successor).assertFaultless();
        assertThat(Letters.read(successor.deadLetters(feed.topic(), group.name())))
                .isEmpty();
    }

    @Test
    default void handlersCanStillPublishAndAskWhileClosing(Rig rig) throws Exception {
        MessageBroker other = rig.connect();
        Topic<String> effects = rig.textTopic();
        Inbox<String> inbox = rig.inbox(other, effects);
        Endpoint<String, String> echo = RequestCases.endpoint(rig);
        other.respond(echo, Message::payload);
        MessageBroker broker = rig.connect();
        Topic<String> causes = rig.textTopic();
        Gate gate = rig.gate();
        Subscription subscription = broker.subscribe(causes, rig.name("group"), message -> {
            gate.pass();
            broker.publish(effects, broker.request(echo, "last words"));
        });
        broker.publish(causes, "cause");
        gate.awaitArrivals(1);

        Future<?> closing = startClosing(rig, broker, subscription);
        gate.open();
        rig.result(closing);

        assertThat(rig.heard(broker).errors).isEmpty();
        inbox.awaitPayload("last words");
    }

    @Test
    default void closingResponderStillRepliesAndHandsWaitingRequestsToAnother(Rig rig) throws Exception {
        MessageBroker broker = rig.connect();
        Endpoint<Integer, Integer> echo = Endpoint.of(rig.name("endpoint"), Integer.class, Integer.class);
        Gate gate = rig.gate();
        Responder<Integer, Integer> slowly = request -> {
            gate.pass();
            return request.payload();
        };
        Subscription responder = broker.respond(echo, RespondOptions.defaults().concurrency(2), slowly);
        MessageBroker other = rig.connect();
        List<CompletableFuture<Integer>> replies = IntStream.range(0, 100)
                .mapToObj(i -> other.requestAsync(echo, i))
                .toList();
        gate.awaitArrivals(2);

        Future<?> closing = startClosing(rig, broker, responder);
        gate.open();
        other.respond(echo, slowly);
        rig.result(closing);

        for (int i = 0; i < replies.size(); i++) {
            assertThat(rig.result(replies.get(i))).isEqualTo(i);
        }
        assertThat(gate.arrivals()).as("calls of the responders").isEqualTo(replies.size());
    }

    @Test
    default void closeFlushesSends(Rig rig) throws Exception {
        MessageBroker broker = rig.connect();
        Feed feed = rig.feed();
        Group group = rig.group(feed).declare(broker);
        Burst burst = new Burst(rig, feed);

        IntStream.range(0, 2_000).forEach(i -> burst.publish(broker, "k" + i % 50));
        broker.close();

        assertThat(rig.tap(broker).outflow().unreported()).isZero();
        assertThat(burst.settle()).isEmpty();
        group.join(rig.connect());
        group.awaitAll().assertFaultless();
    }

    @Test
    @Order(1)
    default void handlersCutOffByClosingHaveNeitherSucceededNorFailed(Rig rig) throws Exception {
        MessageBroker broker = rig.connect(builder -> builder.closeTimeout(Duration.ofSeconds(2)));
        Topic<String> topic = rig.textTopic();
        SubscribeOptions options = SubscribeOptions.group(rig.name("group")).retry(RetryPolicy.attempts(1));
        Gate never = rig.gate();
        broker.subscribe(topic, options, message -> {
            switch (message.payload()) {
                case "throws" -> never.pass();
                case "ignores" -> never.passRegardless();
                default -> assertThatThrownBy(never::pass).isInstanceOf(InterruptedException.class);
            }
        });
        List<String> reactions = List.of("throws", "ignores", "returns");
        broker.publishAll(topic, reactions);
        never.awaitArrivals(3);

        rig.result(rig.start(broker::close));

        MessageBroker successor = rig.connect();
        Inbox<String> inbox = rig.inbox(successor, topic, options);
        reactions.forEach(
                reaction -> assertThat(inbox.awaitPayload(reaction).attempt()).isEqualTo(1));
        assertThat(Letters.read(successor.deadLetters(topic, options.group().orElseThrow())))
                .isEmpty();
    }

    @Test
    default void closeHandsBackAMessageThatWaitsForItsRetry(Rig rig) throws Exception {
        MessageBroker broker = rig.connect(builder -> builder.closeTimeout(Duration.ofHours(1)));
        Feed feed = rig.feed();
        Group group = rig.group(feed);
        group.join(broker, group.options().retry(RetryCases.muchLater()), message -> {
            throw new IOException("Always.");
        });
        feed.publish(broker, 1, 3);
        rig.await("the retry is scheduled", () -> !rig.heard(broker).retryDelays.isEmpty());

        rig.result(rig.start(broker::close));

        assertThat(rig.heard(broker).deadLetters).isEmpty();
        group.join(rig.connect());
        group.awaitAll().assertFaultless();
    }

    @Test
    default void handlerCanCloseItsOwnBroker(Rig rig) {
        MessageBroker publisher = rig.connect();
        MessageBroker broker = rig.connect();
        Feed feed = rig.feed();
        Group group = rig.group(feed);
        Subscription subscription = group.join(broker, message -> broker.close());

        feed.publish(publisher, 1, 3);
        rig.eventually(() -> assertThat(subscription.status()).isEqualTo(Status.CLOSED));

        group.join(publisher);
        group.awaitAllAndMarkers(publisher).assertFaultless();
    }

    @Test
    default void closedBrokerRefusesWorkAndFailsOpenRequests(Rig rig) {
        MessageBroker broker = rig.connect(builder -> builder.closeTimeout(Duration.ofSeconds(2)));
        Topic<String> topic = rig.textTopic();
        Endpoint<String, String> endpoint = RequestCases.endpoint(rig);
        rig.connect().respond(endpoint, Message::payload).pause();
        Future<String> unanswered =
                broker.requestAsync(endpoint, "x", RequestOptions.defaults().timeout(Duration.ofHours(1)));

        broker.close();
        broker.close();

        assertThatThrownBy(() -> rig.result(unanswered)).isInstanceOf(MessagingException.class);
        assertThatThrownBy(() -> broker.publish(topic, "x")).isInstanceOf(BrokerClosedException.class);
        Future<Receipt> late = broker.publishAsync(topic, "x");
        assertThatThrownBy(() -> rig.result(late)).isInstanceOf(BrokerClosedException.class);
        assertThatThrownBy(() -> rig.inbox(broker, topic)).isInstanceOf(BrokerClosedException.class);
        assertThat(broker.health().isUp()).isFalse();
    }

    private static Future<?> startClosing(Rig rig, MessageBroker broker, Subscription busy) {
        Future<?> closing = rig.start(broker::close);
        rig.eventually(() -> assertThat(busy.status()).isEqualTo(Status.CLOSING));
        assertThat(closing).isNotDone();
        return closing;
    }
}

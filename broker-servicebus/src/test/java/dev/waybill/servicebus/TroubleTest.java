package dev.waybill.servicebus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.azure.messaging.servicebus.administration.ServiceBusAdministrationClient;
import com.azure.messaging.servicebus.administration.models.CreateSubscriptionOptions;
import dev.waybill.Endpoint;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingException;
import dev.waybill.MessagingObserver;
import dev.waybill.NoSubscribersException;
import dev.waybill.PublishException;
import dev.waybill.Receipt;
import dev.waybill.RequestOptions;
import dev.waybill.RetryPolicy;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import dev.waybill.testservers.servicebus.Fault;
import dev.waybill.testservers.servicebus.Operation;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TroubleTest extends ServiceBusCase {
    @Test
    void throttledSendsBackOffAndKeepTheirOrder() {
        MessageBroker broker = connect();
        List<Message<String>> received = listen(broker, KEYED);
        List<String> sent = IntStream.range(0, 50).mapToObj(i -> "a:" + i).toList();
        server.failNext(Operation.SEND, 1, Fault.SERVER_BUSY);

        broker.publishAll(KEYED, sent);

        await("all", () -> received.size() == sent.size());
        assertThat(payloads(received)).isEqualTo(sent);
    }

    @Test
    void withoutRetriesAThrottledSendIsKnownNotToBeStored() {
        MessageBroker broker = connect(server.url(), builder -> builder.option("retries", "0"));
        broker.admin().declare(PLAIN, "billing");
        server.failNext(Operation.SEND, 1, Fault.SERVER_BUSY);

        assertThatThrownBy(() -> broker.publish(PLAIN, "x"))
                .isInstanceOfSatisfying(
                        PublishException.class,
                        e -> assertThat(e.isOutcomeUnknown()).isFalse());
        assertThat(server.count(Operation.SEND)).isOne();
    }

    @Test
    void fullTopicIsWaitedForAndThenNamed() {
        MessageBroker broker = connect(server.url(), builder -> builder.option("sendTimeout", "8s"));
        broker.admin().declare(KEYED, "billing");
        server.failNext(Operation.SEND, 2, Fault.QUOTA_EXCEEDED);
        broker.publish(KEYED, "a:1");
        server.failAll(Operation.SEND, Fault.QUOTA_EXCEEDED);

        assertThatThrownBy(() -> broker.publish(KEYED, "a:2"))
                .isInstanceOf(PublishException.class)
                .hasMessageContainingAll("sendTimeout", "orders");
        assertThat(server.count(Operation.SEND)).isLessThan(15);
        assertThat(entity(BILLING).active()).isOne();
    }

    @Test
    void throttledCompletionsRepeatNothing() {
        MessageBroker broker = connect();
        List<Message<String>> received = listen(broker, KEYED);
        server.failNext(Operation.SETTLE, 5, Fault.SERVER_BUSY);

        broker.publishAll(KEYED, List.of("a:1", "a:2", "a:3"));

        await("all are settled", () -> entity(BILLING).active() == 0);
        assertThat(payloads(received)).containsExactly("a:1", "a:2", "a:3");
    }

    @Test
    void refusedCompletionIsNotOvertaken() {
        MessageBroker broker = connect();
        broker.admin().declare(KEYED, "billing");
        broker.publishAll(KEYED, List.of("a:1", "a:2", "a:3"));
        server.failNext(Operation.SETTLE, 1, Fault.UNAUTHORIZED);

        List<Message<String>> received = listen(broker, KEYED);

        await("all are settled", () -> entity(BILLING).active() == 0);
        assertThat(payloads(received)).hasSizeGreaterThan(3).endsWith("a:1", "a:2", "a:3");
    }

    @Test
    void closingUnlocksWhatWasNotHandled() {
        MessageBroker broker = connect(server.url(), builder -> builder.option("lockDuration", "5m"));
        AtomicInteger failures = new AtomicInteger();
        Subscription subscription =
                broker.subscribe(PLAIN, SubscribeOptions.group("billing").retry(RetryPolicy.forever()), message -> {
                    failures.addAndGet(message.attempt() == 1 ? 1 : 0);
                    throw new IOException("No.");
                });
        broker.publishAll(PLAIN, List.of("a", "b", "c"));
        await("all are held", () -> failures.get() == 3);

        subscription.close();

        await("all are free", () -> entity(BILLING).locked() == 0);
        assertThat(entity(BILLING).active()).isEqualTo(3);
    }

    @Test
    void pausedInstanceLeavesMessagesToTheOthers() {
        MessageBroker broker = connect(server.url(), builder -> builder.option("lockDuration", "5m"));
        broker.subscribe(PLAIN, "billing", message -> {}).pause();
        broker.publishAll(PLAIN, List.of("a", "b", "c"));

        List<Message<String>> received = listen(connect(), PLAIN);

        await("all", () -> received.size() == 3);
    }

    @Test
    void deletedTopicComesBackAndRefusesMessagesUntilItHasAGroup() {
        MessageBroker broker = connect();
        broker.admin().declare(PLAIN, "billing");
        broker.publish(PLAIN, "x");

        admin(broker).deleteTopic("orders");

        assertThatThrownBy(() -> broker.publish(PLAIN, "y"))
                .isInstanceOf(MessagingException.class)
                .hasMessageContaining("orders");
        assertThatThrownBy(() -> broker.publish(PLAIN, "y")).isInstanceOf(NoSubscribersException.class);
    }

    @Test
    void deletedSubscriptionsAndInboxesComeBack() {
        MessageBroker broker = connect();
        Endpoint<String, String> echo = Endpoint.of("echo", String.class, String.class);
        broker.respond(echo, Message::payload);
        RequestOptions patient = RequestOptions.defaults().timeout(PATIENCE);
        broker.request(echo, "first", patient);
        List<Message<String>> received = listen(broker, KEYED);
        Set<String> before = Set.copyOf(server.entities());

        admin(broker).deleteSubscription("orders", "billing");
        admin(broker)
                .deleteQueue(before.stream()
                        .filter(path -> path.startsWith("waybill.replies."))
                        .findFirst()
                        .orElseThrow());

        await(
                "they are back",
                () -> Set.copyOf(server.entities()).equals(before)
                        && broker.health().isUp());
        broker.publish(KEYED, "a:1");
        await("the message", () -> received.size() == 1);
        assertThat(broker.request(echo, "second", patient)).isEqualTo("second");
    }

    @Test
    void everythingGoesOnAfterDroppedConnections() {
        MessageBroker broker = connect();
        Endpoint<String, String> echo = Endpoint.of("echo", String.class, String.class);
        RequestOptions patient = RequestOptions.defaults().timeout(PATIENCE);
        broker.respond(echo, Message::payload);
        broker.request(echo, "first", patient);
        List<Message<String>> received = listen(broker, KEYED);

        server.dropConnections();
        await("both are back", () -> {
            try {
                broker.publish(KEYED, "a:1");
            } catch (PublishException e) { // It met the old connection.
                return false;
            }
            return server.connections() == 2 && !received.isEmpty();
        });

        assertThat(broker.request(echo, "second", patient)).isEqualTo("second");
    }

    @Test
    void keyedBroadcastSkipsAndReportsAMessageThatComesBackLate() {
        List<MessagingObserver.Loss> losses = new CopyOnWriteArrayList<>();
        MessageBroker broker = connect(
                server.url(),
                builder -> builder.option("lockDuration", "5m").observer(new MessagingObserver() {
                    @Override
                    public void onMessageLost(Loss loss) {
                        losses.add(loss);
                    }
                }));
        Topic<String> topic = KEYED.allowingNoSubscribers();
        List<Message<String>> received = new CopyOnWriteArrayList<>();
        broker.subscribe(topic, SubscribeOptions.broadcast(), received::add);
        String path = server.entities().stream()
                .filter(name -> name.contains("/subscriptions/"))
                .findFirst()
                .orElseThrow();
        server.failNext(Operation.SETTLE, 1, Fault.UNAUTHORIZED);
        broker.publishAll(topic, List.of("a:1", "a:2"));
        await(
                "the first stays locked",
                () -> received.size() == 2 && entity(path).active() == 1);

        for (int minutes = 0; minutes < 6; minutes += 3) { // In two steps, or the subscription would expire.
            server.advance(Duration.ofMinutes(3));
            long peeks = server.count(Operation.PEEK);
            await("it shows that it is in use", () -> server.count(Operation.PEEK) > peeks);
        }

        await("the report", () -> !losses.isEmpty());
        assertThat(losses.get(0).toString()).contains("skipped");
        assertThat(payloads(received)).containsExactly("a:1", "a:2");
    }

    @Test
    void burstDoesNotOverflowTheSdksBuffer() {
        MessageBroker broker = connect(server.url(), builder -> builder.option("lockDuration", "5m"));
        broker.admin().declare(PLAIN, "billing");
        broker.publishAll(PLAIN, Collections.nCopies(10_000, "x"));
        AtomicInteger handled = new AtomicInteger();

        broker.subscribe(
                PLAIN,
                SubscribeOptions.group("billing").concurrency(1_024).withoutDeadLetters(),
                message -> handled.incrementAndGet());

        await("all are settled", () -> entity(BILLING).active() == 0);
        assertThat(handled).hasValue(10_000);
        assertThat(server.count(Operation.ATTACH_RECEIVER))
                .as("links, with the native dead letters'")
                .isEqualTo(2);
    }

    @Test
    void groupIsFoundBehindAPageOfBroadcasts() {
        MessageBroker broker = connect();
        broker.admin().declare(PLAIN);
        ServiceBusAdministrationClient admin = admin(broker);
        IntStream.range(0, 101)
                .forEach(i -> admin.createSubscription(
                        "orders", "b" + i, new CreateSubscriptionOptions().setUserMetadata("waybill broadcast")));
        admin.createSubscription("orders", "last");

        broker.publish(PLAIN, "x");

        assertThat(entity("orders/subscriptions/last").active()).isOne();
    }

    @Test
    void interruptedPublisherDoesNotBreakTheConnection() {
        MessageBroker broker = connect();
        broker.admin().declare(PLAIN, "billing");
        broker.publish(PLAIN, "first");
        long links = server.count(Operation.ATTACH_SENDER);

        Thread.currentThread().interrupt();
        CompletableFuture<Receipt> second = broker.publishAsync(PLAIN, "second");
        assertThat(Thread.interrupted()).isTrue();

        assertThat(second).succeedsWithin(PATIENCE);
        assertThat(server.count(Operation.ATTACH_SENDER)).isEqualTo(links);
    }

    @Test
    void subscriptionsShareTwoConnectionsWhichEndOnClose() {
        MessageBroker broker = connect();
        for (int i = 0; i < 10; i++) {
            Topic<String> topic = Topic.text("t" + i);
            listen(broker, i % 2 == 0 ? topic : topic.keyedBy(text -> text));
        }
        broker.publish(Topic.text("t0"), "x");
        assertThat(server.connections()).isEqualTo(2);

        broker.close();

        await("they end", () -> server.connections() == 0);
    }
}

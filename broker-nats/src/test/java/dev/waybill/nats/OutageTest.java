package dev.waybill.nats;

import static dev.waybill.nats.Fixture.collect;
import static dev.waybill.nats.Fixture.eventually;
import static dev.waybill.nats.Fixture.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.Endpoint;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingException;
import dev.waybill.Position;
import dev.waybill.PublishException;
import dev.waybill.Receipt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.testservers.NatsServer;
import io.nats.client.api.StreamInfo;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Each case has servers of its own to kill. */
class OutageTest {
    private final String name = Fixture.fresh();
    private final Topic<String> topic = Topic.text(name).keyedBy(text -> "k");

    @Test
    void publishRidesOutAnOutageAndDoesNotOvertakeOneThatWasSwallowed() throws Exception {
        try (Fixture nats = new Fixture()) {
            Relay relay = nats.relay();
            MessageBroker broker =
                    nats.connect(builder -> builder.url(relay.url()).connectTimeout(Fixture.PATIENCE));
            List<String> got = collect(nats.connect(), topic, SubscribeOptions.group("g"));
            broker.publish(topic, "first");

            relay.swallow();
            List<CompletableFuture<Receipt>> swallowed = numbers(0, 100).stream()
                    .map(text -> broker.publishAsync(topic, text))
                    .toList();
            relay.cut();
            assertThat(swallowed)
                    .allSatisfy(send -> assertThatThrownBy(send::join)
                            .cause()
                            .isInstanceOfSatisfying(
                                    PublishException.class,
                                    e -> assertThat(e.isOutcomeUnknown()).isTrue()));
            Thread patient = new Thread(() -> broker.publish(topic, "last"));
            patient.start();
            eventually(() -> assertThat(patient.getState()).isEqualTo(Thread.State.TIMED_WAITING));
            relay.mend();

            eventually(() -> assertThat(got).containsExactly("first", "last"));
        }
    }

    @Test
    void linkThatGoesSilentIsGivenUp() throws Exception {
        try (Fixture nats = new Fixture()) {
            Relay relay = nats.relay();
            MessageBroker broker = nats.connect(builder -> builder.url(relay.url() + "?native.pinginterval=1000"));
            List<String> got = collect(broker, topic, SubscribeOptions.group("g"));

            relay.swallow();
            eventually(() -> assertThat(relay.swallowed()).contains("CONNECT"));
            assertThat(broker.health().isUp()).isFalse();
            relay.cut();
            relay.mend();

            nats.connect().publish(topic, "x");
            eventually(() -> assertThat(got).containsExactly("x"));
        }
    }

    @Test
    void broadcastMissesNothingInAnOutage() throws Exception {
        try (Fixture nats = new Fixture()) {
            Relay relay = nats.relay();
            List<String> got =
                    collect(nats.connect(builder -> builder.url(relay.url())), topic, SubscribeOptions.broadcast());
            MessageBroker publisher = nats.connect();
            publisher.publishAll(topic, numbers(0, 10));
            eventually(() -> assertThat(got).hasSize(10));

            relay.cut();
            publisher.publishAll(topic, numbers(10, 20));
            relay.mend();

            eventually(() -> assertThat(got).isEqualTo(numbers(0, 20)));
        }
    }

    @Test
    void trimmedAndEmptiedStreamsGoOnAfterAKill() throws Exception {
        try (Fixture nats = new Fixture()) {
            MessageBroker broker = nats.connect(builder -> builder.connectTimeout(Fixture.PATIENCE));
            Endpoint<String, String> echo = Endpoint.of(name, String.class, String.class);
            broker.respond(echo, request -> request.payload());
            List<String> got = collect(broker, topic, SubscribeOptions.group("g"));
            broker.publishAll(topic, numbers(0, 100));
            numbers(0, 10).forEach(text -> broker.request(echo, text));
            eventually(() -> assertThat(nats.stored(name)).isEqualTo(1));

            nats.server.kill();
            eventually(() -> assertThat(broker.health().isUp()).isFalse());
            nats.server.restart();
            eventually(() -> assertThat(broker.health().problems()).isEmpty());

            broker.publishAll(topic, numbers(100, 110));
            assertThat(broker.request(echo, "after")).isEqualTo("after");
            eventually(() -> assertThat(got).endsWith(numbers(100, 110).toArray(String[]::new)));
        }
    }

    @Test
    void subscriptionsAddNoClientThreadsAndNoneOutlivesClosing() {
        try (Fixture nats = new Fixture()) {
            MessageBroker broker = nats.connect(builder -> builder.name(name));
            Supplier<Long> threads = () -> Thread.getAllStackTraces().keySet().stream()
                    .filter(thread -> thread.getName().equals("waybill-" + name + "-nats"))
                    .count();
            numbers(0, 20).forEach(group -> broker.subscribe(topic, group, message -> {}));
            for (int outages = 0; outages < 2; outages++) {
                nats.server.kill();
                eventually(() -> assertThat(broker.health().isUp()).isFalse());
                nats.server.restart();
                eventually(() -> assertThat(broker.health().problems()).isEmpty());
            }
            assertThat(threads.get()).isBetween(1L, 19L);

            broker.close();

            eventually(() -> assertThat(threads.get()).isZero());
        }
    }

    @Test
    void subscriptionsThatCloseTogetherDoNotEndTheConnection() throws Exception {
        try (Fixture nats = new Fixture()) {
            Relay relay = nats.relay();
            MessageBroker broker = nats.connect(builder -> builder.url(relay.url()));
            Topic<String> queue = Topic.text(name);
            numbers(0, 40)
                    .forEach(group ->
                            collect(broker, queue, SubscribeOptions.group(group).withoutDeadLetters()));

            broker.close();

            assertThat(relay.connections()).isEqualTo(1);
        }
    }

    @Test
    void clusterReplicatesAndOutlivesTheLeaderOfAStream() throws Exception {
        try (Fixture nats = new Fixture(NatsServer.cluster())) {
            AtomicReference<MessageBroker> connected = new AtomicReference<>();
            List<String> got = new CopyOnWriteArrayList<>();
            untilItWorks(() -> connected.set(nats.connect(
                    builder -> builder.connectTimeout(Duration.ofSeconds(3)).sendTimeout(Duration.ofSeconds(3)))));
            MessageBroker broker = connected.get();
            untilItWorks(() -> broker.admin().declare(topic, "idle"));
            untilItWorks(() -> broker.subscribe(topic, "g", message -> got.add(message.payload())));
            numbers(0, 20).forEach(text -> untilItWorks(() -> broker.publish(topic, text)));
            StreamInfo stream = nats.manage().getStreamInfo(name);
            assertThat(stream.getConfiguration().getReplicas()).isEqualTo(3);
            assertThat(broker.admin().describe(name).partitions().get(0).replicas())
                    .containsExactlyInAnyOrder("node-0", "node-1", "node-2");
            long last = stream.getStreamState().getLastSequence();
            untilItWorks(() -> broker.admin().seek(name, "idle", List.of(new Position(0, last))));
            untilItWorks(
                    () -> assertThat(broker.admin().lag(name, "idle").total()).hasValue(1));

            nats.server.kill(
                    Integer.parseInt(stream.getClusterInfo().getLeader().substring("node-".length())));

            numbers(20, 40).forEach(text -> untilItWorks(() -> broker.publish(topic, text)));
            eventually(() -> assertThat(got.stream().distinct()).containsExactlyElementsOf(numbers(0, 40)));
        }
    }

    private static void untilItWorks(Runnable use) {
        eventually(() -> {
            try {
                use.run();
            } catch (MessagingException e) {
                throw new AssertionError(e);
            }
        });
    }
}

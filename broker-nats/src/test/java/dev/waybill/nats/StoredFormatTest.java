package dev.waybill.nats;

import static dev.waybill.nats.Fixture.collect;
import static dev.waybill.nats.Fixture.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.DeadLetter;
import dev.waybill.DeadLetters;
import dev.waybill.Endpoint;
import dev.waybill.MessageBroker;
import dev.waybill.PermanentFailureException;
import dev.waybill.PublishOptions;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.spi.Strikes;
import io.nats.client.JetStream;
import io.nats.client.JetStreamApiException;
import io.nats.client.api.AckPolicy;
import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.api.DiscardPolicy;
import io.nats.client.api.MessageInfo;
import io.nats.client.api.RetentionPolicy;
import io.nats.client.api.StorageType;
import io.nats.client.api.StreamConfiguration;
import io.nats.client.impl.Headers;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Pins what is stored, and what plain clients see. */
class StoredFormatTest {
    @AutoClose
    private static final Fixture nats = new Fixture();

    private final String name = Fixture.fresh();
    private final MessageBroker broker = nats.connect(builder -> builder.name("shop"));

    @Test
    void streamsAndConsumers() throws Exception {
        broker.admin().declare(Topic.text("eu.orders").keyed().partitions(2), "billing");
        broker.admin().declare(Topic.text("eu.news"), "mail.daily");
        broker.respond(Endpoint.of("quotes", String.class, String.class), request -> "");

        StreamConfiguration keyed = nats.config("eu~orders");
        assertThat(keyed.getDescription()).isEqualTo("waybill: keyed, partitions=2");
        assertThat(keyed.getSubjects()).containsExactly("eu.orders.~0", "eu.orders.~1");
        StreamConfiguration unkeyed = nats.config("eu~news");
        assertThat(unkeyed.getDescription()).isEqualTo("waybill: unkeyed");
        assertThat(unkeyed.getSubjects()).containsExactly("eu.news");
        assertThat(List.of(keyed, unkeyed)).allSatisfy(config -> {
            assertThat(config.getRetentionPolicy()).isEqualTo(RetentionPolicy.Limits);
            assertThat(config.getStorageType()).isEqualTo(StorageType.File);
            assertThat(config.getDiscardPolicy()).isEqualTo(DiscardPolicy.New);
            assertThat(config.getMaxAge()).isZero();
            assertThat(config.getMaximumMessageSize()).isEqualTo(992 << 10);
        });
        Map<String, Duration> queues = Map.of(
                "waybill~dead~eu~orders~billing", Duration.ZERO,
                "waybill~redeliver~eu~orders~billing", Duration.ZERO,
                "waybill~requests~quotes", Duration.ofMinutes(10));
        for (var queue : queues.entrySet()) {
            assertThat(nats.config(queue.getKey()).getRetentionPolicy()).isEqualTo(RetentionPolicy.WorkQueue);
            assertThat(nats.config(queue.getKey()).getMaxAge()).isEqualTo(queue.getValue());
        }
        assertThat(nats.config("waybill+leases").getMaxAge()).hasSeconds(10);
        assertThat(nats.config("waybill+strikes").getMaxAge()).hasDays(1);

        assertThat(nats.manage().getConsumerNames("eu~orders")).containsExactlyInAnyOrder("billing~0", "billing~1");
        ConsumerConfiguration ordered =
                nats.manage().getConsumerInfo("eu~orders", "billing~1").getConsumerConfiguration();
        assertThat(ordered.getFilterSubject()).isEqualTo("eu.orders.~1");
        assertThat(ordered.getAckWait()).hasHours(1);
        ConsumerConfiguration shared =
                nats.manage().getConsumerInfo("eu~news", "mail~daily").getConsumerConfiguration();
        assertThat(shared.getFilterSubject()).isEqualTo("eu.news");
        assertThat(shared.getAckWait()).hasSeconds(10);
        assertThat(List.of(ordered, shared)).allSatisfy(config -> {
            assertThat(config.getAckPolicy()).isEqualTo(AckPolicy.Explicit);
            assertThat(config.getMaxAckPending()).isEqualTo(-1);
            assertThat(config.getMaxDeliver()).isEqualTo(-1);
        });
    }

    @Test
    void leases() throws Exception {
        broker.subscribe(Topic.text(name).keyed().partitions(1), "g", message -> {});

        eventually(() -> assertThat(nats.leases(name))
                .hasSize(2)
                .contains("waybill+leases." + name + ".g.claim.0")
                .anyMatch(subject -> subject.matches("waybill\\+leases\\." + name + "\\.g\\.member\\.[-0-9a-f]{36}")));
    }

    @Test
    void message() throws Exception {
        broker.publish(
                Topic.text(name).keyed().partitions(1),
                "hello",
                PublishOptions.defaults()
                        .key("clé")
                        .id("m-1")
                        .header("tenant", "acme")
                        .header("city", "Zürich"));

        MessageInfo stored = nats.manage().getMessage(name, 1);
        Map<String, String> headers = new HashMap<>();
        stored.getHeaders().forEach((header, values) -> headers.put(header, String.join("|", values)));
        assertThat(stored.getSubject()).isEqualTo(name + ".~0");
        assertThat(stored.getData()).asString().isEqualTo("hello");
        assertThat(headers)
                .containsEntry("ce-specversion", "1.0")
                .containsEntry("ce-id", "m-1")
                .containsEntry("ce-source", "shop")
                .containsEntry("ce-type", name)
                .containsEntry("ce-partitionkey", "cl%C3%A9")
                .containsEntry("tenant", "acme")
                .containsEntry("waybill-packed", "city=Z%C3%BCrich")
                .containsKeys("ce-time", "content-type")
                .hasSize(9);
    }

    @Test
    void namesThatDifferInTheirDotsStayApart() {
        List<Topic<String>> topics = new ArrayList<>();
        for (String form : List.of("N", "N.0", "N.", ".N", "N..0", "N_0", "N.0.0", "N.0.")) {
            Topic<String> topic = Topic.text(form.replace("N", name)).partitions(2);
            topics.add(topics.size() % 2 == 0 ? topic.keyedBy(text -> text) : topic);
        }
        topics.forEach(topic -> broker.admin().declare(topic, "g", "g.0"));
        topics.forEach(topic -> broker.publish(topic, topic.name()));

        for (Topic<String> topic : topics) {
            for (String group : List.of("g", "g.0")) {
                List<String> got = collect(broker, topic, SubscribeOptions.group(group));
                eventually(() -> assertThat(got).containsExactly(topic.name()));
            }
        }
    }

    @Test
    void plainClientPublishesToAndConsumesFromAnUnkeyedTopic() throws Exception {
        Topic<String> topic = Topic.text(name);
        List<String> got = collect(broker, topic, SubscribeOptions.group("g"));
        var plain = nats.plain()
                .getStreamContext(name)
                .createOrUpdateConsumer(
                        ConsumerConfiguration.builder().durable("plain").build());

        nats.plain().jetStream().publish(name, "from outside".getBytes(UTF_8));
        broker.publish(topic, "from Waybill");

        eventually(() -> assertThat(got).containsExactlyInAnyOrder("from outside", "from Waybill"));
        assertThat(plain.next(Fixture.PATIENCE).getData()).asString().isEqualTo("from outside");
        assertThat(plain.next(Fixture.PATIENCE).getData()).asString().isEqualTo("from Waybill");
    }

    @Test
    void headersThatTheClientCannotParseAreDeliveredAndDeadLettered() throws Exception {
        Topic<String> topic = Topic.text(name);
        broker.subscribe(topic, "g", message -> {
            throw new PermanentFailureException(message.headers().toString());
        });

        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), nats.server.port())) {
            OutputStream out = socket.getOutputStream();
            out.write("CONNECT {\"headers\":true,\"verbose\":false}\r\n".getBytes(UTF_8));
            for (String block : List.of("NATS/1.0\r\ncity: Zürich\r\n\r\n", "NATS/1.0 503\r\n\r\n", "junk")) {
                int length = block.getBytes(UTF_8).length;
                out.write("HPUB %s %d %d\r\n%sx\r\n"
                        .formatted(name, length, length + 1, block)
                        .getBytes(UTF_8));
            }
            eventually(() -> assertThat(broker.deadLetters(topic, "g").peek(10))
                    .allMatch(letter -> Arrays.equals(letter.body(), new byte[] {'x'}))
                    .extracting(DeadLetter::headers)
                    .containsExactlyInAnyOrder(Map.of("city", "Zürich"), Map.of(), Map.of()));
        }
    }

    @Test
    void deduplicationSwallowsNoCopy() throws Exception {
        Topic<String> topic = Topic.text(name);
        Queue<String> ids = new ConcurrentLinkedQueue<>();
        broker.subscribe(topic, "g", message -> {
            ids.add(message.id());
            throw new PermanentFailureException("Always.");
        });
        Headers deduplicated = new Headers().put("Nats-Msg-Id", "once").put("ce-id", "m-1");
        nats.plain().jetStream().publish(name, deduplicated, "x".getBytes(UTF_8));
        DeadLetters letters = broker.deadLetters(topic, "g");

        for (int replays = 0; replays < 2; replays++) {
            eventually(() -> assertThat(letters.count()).hasValue(1));
            assertThat(letters.replay()).isEqualTo(1);
        }
        eventually(() -> assertThat(letters.count()).hasValue(1));
        broker.forward(letters.peek(1).get(0).encoded());

        eventually(() -> assertThat(ids).containsExactly("m-1", "m-1", "m-1", "m-1"));
        assertThat(letters.peek(1).get(0).headers()).containsEntry("Nats-Msg-Id", "once");
    }

    @Test
    void largestMessageOfAnotherProducerFitsInDeadLetters() throws Exception {
        Topic<byte[]> topic = Topic.bytes(name);
        broker.subscribe(topic, "g", message -> {
            throw new PermanentFailureException("語".repeat(50_000));
        });
        int limit = nats.config(name).getMaximumMessageSize();
        JetStream plain = nats.plain().jetStream();

        assertThatThrownBy(() -> plain.publish(name, new byte[limit + 1])).isInstanceOf(JetStreamApiException.class);
        plain.publish(name, new byte[limit]);

        eventually(() -> assertThat(broker.deadLetters(topic, "g").peek(1))
                .singleElement()
                .matches(letter -> letter.body().length == limit));
    }

    @Test
    void strikesAreCountedApartAndCleared() {
        Strikes strikes = nats.transport().unwrap(Strikes.class).orElseThrow();
        broker.admin().declare(Topic.text(name), "g");

        List.of("00aa", "00bb", "00aa").forEach(strikes::addStrike);
        assertThat(Stream.of("00aa", "00bb", "00cc").map(strikes::strikes)).containsExactly(2, 1, 0);
        List.of("00aa", "00cc").forEach(strikes::clearStrikes);
        assertThat(Stream.of("00aa", "00bb").map(strikes::strikes)).containsExactly(0, 1);
    }
}

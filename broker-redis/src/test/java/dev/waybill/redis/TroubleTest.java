package dev.waybill.redis;

import static dev.waybill.redis.Reader.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.waybill.MessageBroker;
import dev.waybill.PublishException;
import dev.waybill.Receipt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import dev.waybill.testservers.RedisServer;
import io.lettuce.core.KillArgs;
import io.lettuce.core.Range;
import io.lettuce.core.protocol.CommandType;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A standalone server that restarts, forgets, fills up or hangs up. Each test has its own. */
class TroubleTest extends Scene {
    private final Topic<String> topic = Topic.text(name).keyedBy(text -> "k").partitions(1);
    private final String stream = "waybill:{" + name + "}:0";
    private RedisServer server;
    private Plain plain;

    private String start(String... settings) {
        server = closing(RedisServer.start(RedisServer.Shape.STANDALONE, settings));
        plain = closing(new Plain(server.plainPorts().get(0)));
        return server.url();
    }

    private List<Integer> stored() {
        return plain.redis.xrange(stream, Range.unbounded()).stream()
                .map(entry -> Integer.valueOf(entry.getBody().get("body")))
                .toList();
    }

    @Test
    void publishesWaitOutARestartInOrder() {
        MessageBroker broker = connect(start());
        broker.publish(topic, "0");
        server.kill();
        eventually(() -> assertThat(broker.health().isUp()).isFalse());

        List<CompletableFuture<Receipt>> sends = range(1, 1_000).stream()
                .map(number -> broker.publishAsync(topic, "" + number))
                .toList();
        server.restart();

        sends.forEach(CompletableFuture::join);
        assertThat(stored()).isEqualTo(range(0, 1_000));
    }

    @Test
    void publishThatNeverLeftIsKnownNotToBeStored() {
        MessageBroker broker = connect(start() + "?sendTimeout=4s");
        broker.publish(topic, "0");
        server.kill();
        eventually(() -> assertThat(broker.health().isUp()).isFalse());

        assertThatThrownBy(() -> broker.publish(topic, "1"))
                .hasMessageContaining("cannot be reached")
                .isInstanceOfSatisfying(
                        PublishException.class,
                        e -> assertThat(e.isOutcomeUnknown()).isFalse());
    }

    @Test
    void unansweredPublishIsNeverSentAgain() {
        MessageBroker broker = connect(start());
        broker.publish(topic, "0");
        plain.run(CommandType.CLIENT, "PAUSE", 60_000, "WRITE");
        CompletableFuture<Receipt> unanswered = broker.publishAsync(topic, "1");
        CompletableFuture<Receipt> queued = broker.publishAsync(topic, "2");
        eventually(() -> assertThat(plain.connectionsOf(name)).anyMatch(line -> line.contains("flags=b")));

        plain.redis.clientKill(KillArgs.Builder.typeNormal().skipme());
        plain.run(CommandType.CLIENT, "UNPAUSE");

        assertThat(List.of(unanswered, queued))
                .extracting(
                        send -> ((PublishException) catchThrowable(send::join).getCause()).isOutcomeUnknown())
                .containsExactly(true, false);
        broker.publish(topic, "3");
        assertThat(stored()).containsExactly(0, 3);
    }

    @Test
    void connectionThatFallsSilentIsGivenUp() {
        Reader reader =
                closing(new Reader(transport(start() + "?connectTimeout=3s"), Reader.topic(name, false, 1), null));
        reader.poll(0);
        assertThat(reader.receiver.isAttached()).isTrue();

        plain.run(CommandType.CLIENT, "PAUSE", 2 * PATIENCE.toMillis(), "ALL");

        eventually(() -> assertThat(reader.receiver.isAttached()).isFalse());
    }

    @Test
    void restartWithoutPersistenceIsHealed() {
        MessageBroker broker = connect(start("appendonly no"));
        Set<String> grouped = ConcurrentHashMap.newKeySet();
        Set<String> broadcast = ConcurrentHashMap.newKeySet();
        broker.subscribe(topic, "g", message -> grouped.add(message.payload()));
        broker.subscribe(topic, SubscribeOptions.broadcast(), message -> broadcast.add(message.payload()));
        broker.publish(topic, "before");

        server.restart();

        eventually(() -> {
            assertThat(catchThrowable(() -> broker.publish(topic, "after"))).isNull();
            assertThat(grouped).contains("after");
            assertThat(broadcast).contains("after");
            assertThat(broker.health().problems()).isEmpty();
        });
    }

    @ParameterizedTest
    @CsvSource({"false, g", "true, g", "false,"})
    void streamThatVanishesIsMissingEvenToAPausedReader(boolean keyed, String group) {
        Reader reader = closing(new Reader(transport(start()), Reader.topic(name, keyed, 1), group));
        reader.poll();

        plain.redis.del(name, stream);

        eventually(() -> assertThat(catchThrowable(() -> reader.poll(0)))
                .isInstanceOfSatisfying(
                        TransportException.class, e -> assertThat(e.fault()).isEqualTo(Fault.MISSING)));
    }

    @Test
    void publishToAVanishedStreamFailsAndTheNextMakesItAgain() {
        MessageBroker broker = connect(start());
        broker.publish(topic, "0");
        plain.redis.flushall();

        assertThatThrownBy(() -> broker.publish(topic, "1"))
                .hasMessageContainingAll("was not stored", "no longer has the stream");
        broker.publish(topic, "2");

        assertThat(stored()).containsExactly(2);
    }

    @Test
    void restartIsNotMistakenForTheLossOfMessages() {
        String url = start();
        Destination unkeyed = Reader.topic(name, false, 1);
        for (int round = 0; round < 3; round++) {
            Transport transport = transport(url);
            try (Reader reader = new Reader(transport, unkeyed, "g")) {
                range(1, 5).forEach(number -> plain.redis.xadd(name, "body", "" + number));
                reader.await(5);
                reader.settle(0, 5);
                assertThat(reader.losses).isEmpty();
            }
            assertThat(plain.redis.xlen(name)).isZero();
            server.restart();
        }
    }

    @Test
    void fullServerRefusesPublishesAndCanStillBeDrained() {
        MessageBroker broker = connect(start());
        broker.admin().declare(topic, "g");
        broker.publishAll(topic, range(1, 100).stream().map(String::valueOf).toList());
        plain.redis.configSet("maxmemory", "1");

        assertThatThrownBy(() -> broker.publish(topic, "101"))
                .hasMessageContainingAll("was not stored", "out of memory");
        List<Integer> handled = new CopyOnWriteArrayList<>();
        broker.subscribe(topic, "g", message -> handled.add(Integer.valueOf(message.payload())));

        eventually(() -> assertThat(plain.redis.xlen(stream)).isZero());
        assertThat(handled).isEqualTo(range(1, 100));
    }

    @ParameterizedTest
    @CsvSource({
        "allkeys-lru, 1gb, false",
        "allkeys-random, 1gb, false",
        "allkeys-lfu, 0, true",
        "volatile-lru, 1gb, true",
        "noeviction, 1gb, true"
    })
    void healthReportsAPolicyThatCouldEvictAStream(String policy, String limit, boolean safe) {
        List<String> problems = connect(start("maxmemory-policy " + policy, "maxmemory " + limit))
                .health()
                .problems();

        assertThat(problems)
                .hasSize(safe ? 0 : 1)
                .allMatch(problem -> problem.contains(policy) && problem.contains("noeviction"));
    }
}

package dev.waybill.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.waybill.Endpoint;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.Receipt;
import dev.waybill.RequestOptions;
import dev.waybill.Topic;
import dev.waybill.testservers.Ports;
import dev.waybill.testservers.RedisServer;
import dev.waybill.testservers.RedisServer.Shape;
import io.lettuce.core.AclSetuserArgs;
import io.lettuce.core.MigrateArgs;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Keys that move to another node while an instance is using them. */
class FailoverTest extends Scene {
    /** It falls in the first third of the slots, and so on a cluster's first node. */
    private static final String TOPIC = "bar";

    private final Topic<Integer> topic =
            Topic.of(TOPIC, Integer.class).keyedBy(number -> "k").partitions(2);
    private final List<Integer> handled = new CopyOnWriteArrayList<>();
    private RedisServer server;
    private MessageBroker broker;
    private int published;

    private void start(Shape shape) {
        server = closing(RedisServer.start(shape));
        broker = connect(server.url() + "?trim=none");
        broker.subscribe(topic, "g", message -> handled.add(message.payload()));
        publish(50).forEach(CompletableFuture::join);
        assertAllComeInOrder();
    }

    private List<CompletableFuture<Receipt>> publish(int count) {
        List<CompletableFuture<Receipt>> sends = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            sends.add(broker.publishAsync(topic, ++published));
        }
        return sends;
    }

    private void assertAllComeInOrder() {
        eventually(() -> assertThat(handled).contains(published));
        assertThat(handled.stream().distinct()).isEqualTo(Reader.range(1, published));
        eventually(() -> assertThat(broker.health().problems()).isEmpty());
    }

    private Plain node(int index) {
        return closing(new Plain(server.plainPorts().get(index)));
    }

    private static long entries(Plain node) {
        return new Keys(TOPIC)
                .partitions(2).stream().mapToLong(node.redis::xlen).sum();
    }

    @ParameterizedTest
    @EnumSource(names = {"SENTINEL", "CLUSTER"})
    void replicaTakesOverFromAKilledPrimary(Shape shape) {
        start(shape);
        Plain replica = node(shape == Shape.SENTINEL ? 1 : 3);
        if (shape == Shape.CLUSTER) {
            replica.redis.readOnly();
            // A node votes only for a replica that it knows as one.
            List.of(node(1), node(2))
                    .forEach(voter -> eventually(() -> assertThat(voter.redis.clusterNodes())
                            .containsPattern(replica.redis.clusterMyId() + ".*slave")));
        }
        eventually(() -> assertThat(entries(replica)).isEqualTo(50));

        server.kill(server.plainPorts().get(0));
        eventually(() -> assertThat(broker.health().isUp()).isFalse());
        publish(50).forEach(CompletableFuture::join);

        assertAllComeInOrder();
        assertThat(entries(replica)).isEqualTo(100);
    }

    @Test
    void demotedServerIsDialledAgainSinceItsHostNameMayHaveMoved() {
        start(Shape.STANDALONE);
        Plain node = node(0);
        List<String> before = node.connectionsOf(name).stream()
                .map(line -> line.split(" ", 2)[0] + " ")
                .toList();
        RedisServer absent = closing(RedisServer.start(Shape.STANDALONE));
        absent.kill();

        node.redis.replicaof(Ports.HOST, absent.plainPorts().get(0));
        eventually(() -> assertThat(node.connectionsOf(name))
                .noneMatch(line -> before.stream().anyMatch(line::startsWith)));
        List<CompletableFuture<Receipt>> waiting = publish(50);
        node.redis.replicaofNoOne();
        waiting.forEach(CompletableFuture::join);

        assertAllComeInOrder();
    }

    @Test
    void deposedPrimaryIsLeftThoughItStillTakesWrites() {
        start(Shape.SENTINEL);
        Plain deposed = node(0);
        Plain promoted = node(1);
        eventually(() -> assertThat(entries(promoted)).isEqualTo(50));
        deposed.redis.aclSetuser(
                "default",
                AclSetuserArgs.Builder.removeCommand(CommandType.SLAVEOF).removeCommand(CommandType.REPLICAOF));
        Plain sentinel = closing(new Plain(server.sentinelPorts().get(0)));

        eventually(() -> assertThat(
                        catchThrowable(() -> sentinel.run(CommandType.SENTINEL, "FAILOVER", RedisServer.PRIMARY)))
                .isNull());
        eventually(() -> assertThat(deposed.connectionsOf(name)).isEmpty());
        publish(50).forEach(CompletableFuture::join);

        assertAllComeInOrder();
        assertThat(deposed.redis.role()).startsWith("master");
        assertThat(List.of(entries(deposed), entries(promoted))).containsExactly(50L, 100L);
    }

    @Test
    void sentinelsMayDieOneByOne() {
        start(Shape.SENTINEL);
        List<Integer> sentinels = server.sentinelPorts();

        server.kill(sentinels.get(0));
        assertThat(connect(server.url()).health().problems()).isEmpty();
        sentinels.forEach(server::kill);

        broker.subscribe(topic, "another", message -> {});
        publish(50).forEach(CompletableFuture::join);
        assertAllComeInOrder();
    }

    @Test
    void publishesRideOutTheMovingOfTheirSlot() {
        start(Shape.CLUSTER);
        List<CompletableFuture<Receipt>> sends = new ArrayList<>();

        move(SlotHash.getSlot(TOPIC), 0, () -> sends.addAll(publish(300)));

        sends.forEach(CompletableFuture::join);
        assertAllComeInOrder();
        assertThat(entries(node(1))).isEqualTo(published);
    }

    @Test
    void replyInboxFollowsItsSlot() {
        start(Shape.CLUSTER);
        Endpoint<String, String> echo = Endpoint.of(name, String.class, String.class);
        broker.respond(echo, Message::payload);
        assertThat(broker.request(echo, "before")).isEqualTo("before");

        for (int from = 0; from < 3; from++) {
            for (String inbox : node(from).redis.pubsubShardChannels()) {
                move(SlotHash.getSlot(inbox), from, () -> {});
            }
        }

        RequestOptions brief = RequestOptions.defaults().timeout(Duration.ofSeconds(1));
        eventually(() -> assertThat(catchThrowable(() -> broker.request(echo, "after", brief)))
                .isNull());
    }

    /** Moves a slot to the next primary key by key, as redis-cli does, and does something after each step. */
    private void move(int slot, int from, Runnable meanwhile) {
        int to = (from + 1) % 3;
        Plain source = node(from);
        Plain target = node(to);
        String targetId = target.redis.clusterMyId();
        target.redis.clusterSetSlotImporting(slot, source.redis.clusterMyId());
        source.redis.clusterSetSlotMigrating(slot, targetId);
        meanwhile.run();
        while (source.redis.clusterCountKeysInSlot(slot) > 0) {
            List<String> keys = source.redis.clusterGetKeysInSlot(slot, 1);
            source.redis.migrate(Ports.HOST, server.plainPorts().get(to), 0, 10_000, MigrateArgs.Builder.keys(keys));
            meanwhile.run();
        }
        List.of(target, source, node((to + 1) % 3)).forEach(node -> node.redis.clusterSetSlotNode(slot, targetId));
        meanwhile.run();
    }
}

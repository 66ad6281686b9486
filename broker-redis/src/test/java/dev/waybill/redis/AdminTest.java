package dev.waybill.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.Admin;
import dev.waybill.GroupDescription;
import dev.waybill.GroupDescription.State;
import dev.waybill.Position;
import dev.waybill.StartAt;
import dev.waybill.Topic;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Seeker;
import dev.waybill.spi.Transport;
import io.lettuce.core.Consumer;
import io.lettuce.core.XAddArgs;
import io.lettuce.core.XReadArgs.StreamOffset;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;

/** What listing, counting, seeking and deleting do to the keys. */
class AdminTest extends OneServer {
    private final Topic<String> topic = Topic.text(name);
    private final Admin admin = connect().admin();

    @Test
    void listOfTopicsFollowsWhatIsDeletedByHand() {
        admin.declare(topic, "g");
        assertThat(redis.hgetall("waybill:topics")).containsEntry(name, "topic");
        assertThat(redis.hkeys("waybill:topics")).noneMatch(listed -> listed.startsWith("waybill."));

        redis.hdel("waybill:topics", name);
        connect().admin().declare(topic);
        assertThat(admin.topics()).contains(name);

        redis.del(name);
        assertThat(admin.topics()).doesNotContain(name);
        assertThat(redis.hexists("waybill:topics", name)).isFalse();
    }

    @Test
    void deletedTopicLeavesNoKey() {
        connect().subscribe(topic.keyed(), "g", message -> {}).close();
        redis.zadd(key("members:g"), 1, "killed long ago");

        admin.deleteTopic(name);

        assertThat(redis.keys("*" + name + "*")).isEmpty();
    }

    @Test
    void lagIsCountedWhereRedisCannotSay() {
        admin.declare(topic, "g");
        for (int millis = 1; millis <= 2_500; millis++) {
            redis.xadd(name, new XAddArgs().id(millis + "-0"), Map.of("body", "x"));
        }
        assertThat(admin.lag(name, "g").total()).hasValue(2_500);

        admin.seek(name, "g", List.of(new Position(0, 101L << 20)));
        assertThat(admin.lag(name, "g").total()).hasValue(2_400);

        redis.xdel(name, "2000-0");
        assertThat(admin.lag(name, "g").total()).hasValue(2_399);
    }

    @Test
    void seekDropsWhatWasPendingAndRefusesAMemberThatJoinedMeanwhile() {
        Transport transport = transport(server.url());
        Destination destination = Reader.topic(name, false, 1);
        Seeker seeker = transport.unwrap(Seeker.class).orElseThrow();
        try (Reader reader = new Reader(transport, destination, "g")) {
            add(name, 1, 5);
            reader.await(5);
            assertThat(admin.lag(name, "g").total()).hasValue(5);
            assertThatThrownBy(() -> seeker.seek(destination, "g", StartAt.latest()))
                    .hasMessageContaining("running");
        }

        admin.seek(name, "g", StartAt.latest());

        assertThat(redis.xpending(name, "g").getCount()).isZero();
        assertThat(plain.consumers(name, "g")).isEmpty();
        assertThat(admin.lag(name, "g").total()).hasValue(0);
    }

    @Test
    @SuppressWarnings("unchecked") // Lettuce's varargs.
    void anotherClientsConsumerCountsAsRunning() {
        admin.declare(topic, "g");
        add(name, 1, 1);

        redis.xreadgroup(Consumer.from("g", "theirs"), StreamOffset.lastConsumed(name));

        assertThat(admin.groups(name))
                .containsExactly(new GroupDescription(name, "g", State.RUNNING, OptionalInt.empty()));
    }
}

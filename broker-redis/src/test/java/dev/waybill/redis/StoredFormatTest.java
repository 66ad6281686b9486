package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.ConfigurationException;
import dev.waybill.Endpoint;
import dev.waybill.Header;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.Position;
import dev.waybill.PublishOptions;
import dev.waybill.Receipt;
import dev.waybill.Topic;
import dev.waybill.spi.Strikes;
import io.lettuce.core.Consumer;
import io.lettuce.core.KillArgs;
import io.lettuce.core.Range;
import io.lettuce.core.StreamMessage;
import io.lettuce.core.XGroupCreateArgs;
import io.lettuce.core.XReadArgs.StreamOffset;
import io.lettuce.core.protocol.CommandType;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** What is kept on Redis, as a plain client sees it and writes it. */
class StoredFormatTest extends OneServer {
    record Payment(String order, String amount) {}

    private static <T> List<Message<T>> collect(MessageBroker broker, Topic<T> topic) {
        List<Message<T>> messages = new CopyOnWriteArrayList<>();
        broker.subscribe(topic, "g", messages::add);
        return messages;
    }

    @Test
    @SuppressWarnings("unchecked")
    void plainClientConsumesAnUnkeyedTopic() {
        Receipt receipt = connect()
                .publish(
                        Topic.of(name, Payment.class),
                        new Payment("o-1", "9"),
                        PublishOptions.defaults().header("tenant", "a&b é"));

        redis.xgroupCreate(StreamOffset.from(name, "0"), "plain");
        StreamMessage<String, String> entry = redis.xreadgroup(
                        Consumer.from("plain", "c"), StreamOffset.lastConsumed(name))
                .get(0);

        assertThat(entry.getBody())
                .containsExactly(
                        Map.entry("body", "{\"order\":\"o-1\",\"amount\":\"9\"}"),
                        Map.entry(
                                "waybill-headers",
                                "ce_specversion=1.0&ce_id=%s&ce_source=%2$s&ce_type=%2$s&content-type=application/json"
                                                .formatted(receipt.id(), name)
                                        + "&tenant=a%26b%20%C3%A9"));
        String[] id = entry.getId().split("-", 2);
        assertThat(receipt.position())
                .contains(new Position(0, Long.parseLong(id[0]) * 1_048_576 + Long.parseLong(id[1])));
        assertThat(redis.hgetall(key("layout"))).isEqualTo(Map.of("keying", "unkeyed", "partitions", "1"));
    }

    @Test
    void keyedTopicIsAStreamForEachPartitionWithLeasesBeside() {
        MessageBroker broker = connect(server.url() + "?trim=none");
        Topic<String> topic = Topic.text(name).keyedBy(text -> "c 7").partitions(2);
        List<Message<String>> messages = collect(broker, topic);

        int partition = broker.publish(topic, "hello").position().orElseThrow().partition();

        eventually(() -> assertThat(messages).hasSize(1));
        assertThat(redis.keys(key("*")))
                .containsExactlyInAnyOrder(key("layout"), key("0"), key("1"), key("members:g"), key("owners:g"));
        assertThat(redis.hgetall(key("layout"))).isEqualTo(Map.of("keying", "keyed", "partitions", "2"));
        assertThat(redis.xrange(key("" + partition), Range.unbounded())
                        .get(0)
                        .getBody()
                        .get("waybill-headers"))
                .startsWith("ce_partitionkey=c%207&ce_specversion=1.0&");
        String member = redis.zrange(key("members:g"), 0, -1).get(0);
        assertThat(member).matches("waybill:" + name + ":[0-9a-f-]{36}");
        assertThat(redis.hgetall(key("owners:g"))).isEqualTo(Map.of("0", member, "1", member));
    }

    @Test
    void plainClientsBodyFieldIsTheBodyAndItsOtherFieldsAreHeaders() {
        List<Message<String>> messages = collect(connect(), Topic.text(name));

        redis.xadd(name, "tenant", "acme", "body", "hello", "ce_id", "e-1");

        eventually(() -> assertThat(messages).hasSize(1));
        assertThat(messages.get(0).payload()).isEqualTo("hello");
        assertThat(messages.get(0).id()).isEqualTo("e-1");
        assertThat(messages.get(0).headers()).isEqualTo(Map.of("tenant", "acme"));
    }

    @Test
    void plainClientsOwnFieldsAreAJsonObjectAndNoneIsLost() {
        List<Message<Payment>> messages = collect(connect(), Topic.of(name, Payment.class));
        String awkward = "\"q\" \\ \r\n\0 語😀";
        byte[] binary = {-1, 0};

        plain.run(CommandType.XADD, name, "*", "order", awkward, "amount", 9, "amount", 10, "blob", binary);

        eventually(() -> assertThat(messages).hasSize(1));
        assertThat(messages.get(0).payload()).isEqualTo(new Payment(awkward, "9"));
        assertThat(messages.get(0).encoded().headers()).contains(Header.of("amount", "10"), new Header("blob", binary));
    }

    @Test
    void entriesWithIdsOfAProducersOwnAreReadAndSettled() {
        List<Message<String>> messages = collect(connect(), Topic.text(name));

        for (String id : List.of("0-1", "5-18446744073709551615", "18446744073709551615-7")) {
            plain.run(CommandType.XADD, name, id, "body", id);
        }

        eventually(() -> assertThat(redis.xlen(name)).isZero());
        assertThat(messages).extracting(Message::time).hasSize(3);
    }

    @Test
    void bindingsAttachToAnExistingKeyAndGroup() {
        String stream = "app:{" + name + "}:événements";
        redis.xgroupCreate(StreamOffset.from(stream, "0"), "old group", XGroupCreateArgs.Builder.mkstream());
        redis.xgroupSetid(StreamOffset.from(stream, redis.xadd(stream, "body", "done before")), "old group");
        redis.xadd(stream, "body", "waiting");
        MessageBroker broker = connect(
                server.url(),
                builder -> builder.option("bind.topic.feed", stream).option("bind.group.g", "old group"));
        Topic<String> feed = Topic.text("feed").keyedBy(text -> "k");

        List<Message<String>> messages = collect(broker, feed);
        broker.publish(feed, "new");

        eventually(() -> assertThat(messages).extracting(Message::payload).containsExactly("waiting", "new"));
        assertThat(redis.xlen(stream)).isEqualTo(3);
    }

    @Test
    void keyOfAnotherTypeIsRefusedAndKept() {
        redis.set(name, "precious");

        assertThatThrownBy(() -> connect().admin().declare(Topic.text(name)))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll(name, "holds a string");
        assertThat(redis.get(name)).isEqualTo("precious");
    }

    @Test
    void topicThatACrashLeftHalfMadeIsFinishedAsRecorded() {
        redis.hset(key("layout"), Map.of("keying", "keyed", "partitions", "3"));

        connect().admin().declare(Topic.text(name).keyed().partitions(8));

        assertThat(redis.keys(key("*"))).containsExactlyInAnyOrder(key("layout"), key("0"), key("1"), key("2"));
    }

    @Test
    void withoutProvisioningAMissingGroupIsNamedAndNotCreated() {
        connect().admin().declare(Topic.text(name));

        assertThatThrownBy(() -> collect(connect(server.url() + "?provision=false"), Topic.text(name)))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("group \"g\"");
        assertThat(redis.xinfoGroups(name)).isEmpty();
    }

    @Test
    void replyInboxIsAChannelThatGoesWithItsConnection() {
        MessageBroker broker = connect();
        Endpoint<String, String> echo = Endpoint.of(name, String.class, String.class);
        broker.respond(echo, Message::payload);
        assertThat(broker.request(echo, "hello")).isEqualTo("hello");
        String inboxes = "*waybill.replies." + name + "*";
        assertThat(redis.pubsubShardChannels(inboxes)).hasSize(1);
        assertThat(redis.keys(inboxes)).isEmpty();

        String subscriber = plain.connectionsOf(name).stream()
                .filter(line -> line.contains("flags=P"))
                .findFirst()
                .orElseThrow();
        redis.clientKill(KillArgs.Builder.id(Long.parseLong(subscriber.replaceAll("^id=| .*", ""))));

        eventually(() -> assertThat(plain.connectionsOf(name)).anyMatch(line -> line.contains("flags=P")));
        assertThat(broker.request(echo, "again")).isEqualTo("again");
        broker.close();
        eventually(() -> assertThat(redis.pubsubShardChannels(inboxes)).isEmpty());
    }

    @Test
    void strikesAreKeysThatExpire() {
        Strikes strikes = transport(server.url()).unwrap(Strikes.class).orElseThrow();

        strikes.addStrike(name);
        strikes.addStrike(name);

        assertThat(strikes.strikes(name)).isEqualTo(2);
        assertThat(redis.ttl("waybill:strike:" + name)).isBetween(86_000L, 86_400L);
        strikes.clearStrikes(name);
        assertThat(strikes.strikes(name)).isZero();
    }

    @Test
    void replyIsItsPackedHeadersALineFeedAndItsBody() {
        byte[] message = EntryFormat.toMessage(
                new EntryFormat.Content(null, "a\nb".getBytes(UTF_8), List.of(Header.of("h", "1\n"))));

        assertThat(message).asString(UTF_8).isEqualTo("h=1%0A\na\nb");
    }
}

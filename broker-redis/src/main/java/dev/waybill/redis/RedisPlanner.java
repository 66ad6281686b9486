package dev.waybill.redis;

import dev.waybill.Plan;
import dev.waybill.Plan.Permission;
import dev.waybill.Plan.Resource;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Planner;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys that a service needs, and its ACL. Each right is one rule, as {@code ACL SETUSER} takes it. */
record RedisPlanner(Deployment deployment) implements Planner, RedisTraits {
    private static final String FINDING = "eval hmget exists type";
    private static final String READING = "time xread xinfo|stream hgetall";
    private static final String FOLLOWING = "hset hdel pexpire";
    private static final String IN_A_GROUP =
            "xreadgroup xrange xack xpending xclaim xtrim xinfo|groups xinfo|consumers xgroup|setid xgroup|delconsumer zadd zrem zscore zremrangebyscore del";
    private static final String CLAIMING = "zcount hget hset hdel";
    private static final String SIFTING = "xlen xdel";
    private static final String COUNTING_CRASHES = "get incr expire";

    @Override
    public Plan sending(Destination topic) {
        return topic.kind() == Kind.REPLIES
                ? channel(topic, "spublish")
                : stored(topic).and(commands("xadd"));
    }

    @Override
    public Plan receiving(Destination topic, @Nullable String group) {
        if (topic.kind() == Kind.REPLIES) {
            return channel(topic, "ssubscribe");
        }
        Plan reading = stored(topic).and(commands(READING));
        if (group == null) {
            return reading.and(commands(FOLLOWING));
        }
        List<Resource> groups = streams(topic).stream()
                .map(stream -> new Resource("consumer group", group, Map.of("stream", stream, "id", "0")))
                .toList();
        Plan grouped = reading.and(new Plan(groups, List.of())).and(commands(IN_A_GROUP));
        if (topic.kind() == Kind.DEAD_LETTERS) {
            return grouped.and(commands(SIFTING));
        }
        return grouped.and(commands(topic.keyed() ? CLAIMING + " " + COUNTING_CRASHES : COUNTING_CRASHES))
                .and(new Plan(List.of(), List.of(keysFrom(Keys.strike("")))));
    }

    /** Even a keyed topic's own name is looked for, in case a stream of someone else's has it. */
    private Plan stored(Destination topic) {
        Keys keys = new Keys(topic.name());
        List<Resource> resources = new ArrayList<>();
        resources.add(new Resource(
                "hash",
                keys.layout(),
                Map.of("keying", Topics.keying(topic), "partitions", Integer.toString(Topics.partitions(topic)))));
        streams(topic).forEach(stream -> resources.add(new Resource("stream", stream, Map.of())));
        if (topic.kind() == Kind.TOPIC) {
            resources.add(new Resource("hash", Keys.TOPICS, Map.of(topic.name(), "topic")));
        }
        Permission own = new Permission("~" + literally(topic.name()), "key " + topic.name());
        return connecting().and(commands(FINDING)).and(new Plan(resources, List.of(own, keysFrom(keys.prefix()))));
    }

    private static List<String> streams(Destination topic) {
        Keys keys = new Keys(topic.name());
        return topic.keyed() ? keys.partitions(topic.partitions()) : List.of(keys.plainStream());
    }

    private Plan channel(Destination inbox, String command) {
        Permission channel = new Permission("&" + inbox.name(), "channel " + inbox.name());
        return connecting().and(commands(command)).and(new Plan(List.of(), List.of(channel)));
    }

    private Plan connecting() {
        return commands("ping info"
                + (deployment.database() == 0 ? "" : " select")
                + (deployment.mode() == Deployment.Mode.CLUSTER ? " cluster|slots" : ""));
    }

    private static Plan commands(String names) {
        return new Plan(
                List.of(),
                Stream.of(names.split(" ", -1))
                        .map(name -> new Permission(
                                "+" + name, "command " + name.replace('|', ' ').toUpperCase(Locale.ROOT)))
                        .toList());
    }

    private static Permission keysFrom(String prefix) {
        return new Permission("~" + literally(prefix) + "*", "key " + prefix + "*");
    }

    /** A bound name may have a pattern's special characters, or spaces, which no rule can. */
    private static String literally(String key) {
        return key.replaceAll("[*?\\[\\]\\\\]", "\\\\$0").replaceAll("\\s", "?");
    }
}

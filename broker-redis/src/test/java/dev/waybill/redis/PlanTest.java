package dev.waybill.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.MessageBroker;
import dev.waybill.Need;
import dev.waybill.Plan;
import dev.waybill.Plan.Permission;
import dev.waybill.Plan.Resource;
import dev.waybill.Topic;
import dev.waybill.conformance.Rehearsal;
import io.lettuce.core.XGroupCreateArgs;
import io.lettuce.core.XReadArgs.StreamOffset;
import io.lettuce.core.protocol.CommandType;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PlanTest extends OneServer {
    @Test
    void usersWithExactlyThePlannedRightsDoTheirWorkAndAreDeniedNothing() throws Exception {
        Rehearsal rehearsal = new Rehearsal();
        Map<String, Plan> plans = rehearsal.plans(server.url());
        plans.values().stream().reduce(Plan::and).orElseThrow().resources().forEach(PlanTest::create);
        plans.forEach(PlanTest::addUser);

        rehearsal.perform(PlanTest::url);

        // Lettuce introduces itself to the servers that have that command.
        assertThat(redis.aclLog()).allMatch(denial -> "client|setinfo".equals(denial.get("object")));
        assertThat(connect().admin().topics()).contains("eu.orders", "eu.stock", "reminders");
    }

    @Test
    void boundNameIsNoPattern() {
        String binding = "?bind.topic.orders=app:%5Beu%5D%20" + name;
        Topic<String> orders = Topic.text("orders");
        Plan plan = MessageBroker.builder().url(server.url() + binding).plan(List.of(new Need.Publish(orders)));
        plan.resources().forEach(PlanTest::create);
        addUser(name, plan);

        connect(url(name) + binding + "&provision=false").publish(orders, "x");

        assertThat(redis.xlen("app:[eu] " + name)).isOne();
    }

    private static String url(String user) {
        return server.url().replace("//", "//" + user + ":secret@");
    }

    private static void addUser(String user, Plan plan) {
        plain.run(
                CommandType.ACL,
                Stream.concat(
                                Stream.of("SETUSER", user, "on", ">secret", "resetchannels"),
                                plan.permissions().stream().map(Permission::right))
                        .toArray());
    }

    private static void create(Resource resource) {
        Map<String, String> settings = resource.settings();
        switch (resource.kind()) {
            case "hash" -> redis.hset(resource.name(), settings);
            case "stream" -> {
                redis.xgroupCreate(StreamOffset.latest(resource.name()), "x", XGroupCreateArgs.Builder.mkstream());
                redis.xgroupDestroy(resource.name(), "x");
            }
            case "consumer group" ->
                redis.xgroupCreate(StreamOffset.from(settings.get("stream"), settings.get("id")), resource.name());
            default -> throw new AssertionError(resource);
        }
    }
}

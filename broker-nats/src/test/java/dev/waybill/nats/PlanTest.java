package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.MessageBroker;
import dev.waybill.Need;
import dev.waybill.Plan;
import dev.waybill.Plan.Resource;
import dev.waybill.Topic;
import dev.waybill.conformance.Rehearsal;
import dev.waybill.testservers.NatsServer;
import io.nats.client.Connection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PlanTest {
    /** Nothing connects to it. */
    private static final String URL = "nats://localhost?replicationFactor=1";

    @Test
    void usersWithExactlyThePlannedRightsDoTheirWorkAndAreDeniedNothing() throws Exception {
        Rehearsal rehearsal = new Rehearsal();
        Map<String, Plan> plans = rehearsal.plans(URL);
        String users = plans.entrySet().stream()
                .map(user -> "{ user: %s, password: p, permissions: { publish: [%s], subscribe: [%s] } }"
                        .formatted(
                                user.getKey(),
                                subjects(user.getValue(), "publish"),
                                subjects(user.getValue(), "subscribe")))
                .collect(joining("\n"));
        try (Fixture nats = new Fixture(NatsServer.configured(
                "no_auth_user: admin\nauthorization { timeout: 30, users: [\n{ user: admin, password: p }\n" + users
                        + "\n] }"))) {
            for (Resource resource :
                    plans.values().stream().reduce(Plan::and).orElseThrow().resources()) {
                create(nats.plain(), resource);
            }

            rehearsal.perform(user -> nats.server.url().replace("//", "//" + user + ":p@"));

            assertThat(nats.server.log()).contains("Server is ready").doesNotContain("Violation");
        }
    }

    @Test
    void streamIsListedAsItWouldBeCreated() {
        Plan plan = MessageBroker.builder()
                .url(URL)
                .plan(List.of(new Need.Publish(Topic.text("eu.orders").keyed().partitions(2))));

        assertThat(plan.resources())
                .containsExactly(new Resource(
                        "stream",
                        "eu~orders",
                        Map.of(
                                "description", "waybill: keyed, partitions=2",
                                "subjects", "eu.orders.~0,eu.orders.~1",
                                "discard", "new",
                                "max_msg_size", "1015808",
                                "num_replicas", "1")));
    }

    private static String subjects(Plan plan, String right) {
        return plan.permissions().stream()
                .filter(permission -> permission.right().equals(right))
                .map(permission -> permission.on().replaceFirst("subject (.*)", "\"$1\""))
                .collect(joining(", "));
    }

    private static void create(Connection plain, Resource resource) throws InterruptedException {
        Map<String, String> settings = new HashMap<>(resource.settings());
        String stream = settings.remove("stream_name");
        if (stream == null) {
            settings.put("name", resource.name());
        }
        String config = settings.entrySet().stream()
                .map(field -> "\"" + field.getKey() + "\":" + json(field.getKey(), field.getValue()))
                .collect(joining(",", "{", "}"));
        String subject = stream == null
                ? "$JS.API.STREAM.CREATE." + resource.name()
                : "$JS.API.CONSUMER.DURABLE.CREATE." + stream + "." + resource.name();
        String request = stream == null ? config : "{\"stream_name\":\"" + stream + "\",\"config\":" + config + "}";
        assertThat(plain.request(subject, request.getBytes(UTF_8), Fixture.PATIENCE)
                        .getData())
                .asString(UTF_8)
                .doesNotContain("\"error\"");
    }

    private static String json(String field, String value) {
        if (field.equals("subjects")) {
            return "[\"" + value.replace(",", "\",\"") + "\"]";
        }
        return value.matches("-?[0-9]+") ? value : "\"" + value + "\"";
    }
}

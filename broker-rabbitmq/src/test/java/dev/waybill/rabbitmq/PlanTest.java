package dev.waybill.rabbitmq;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import dev.waybill.Plan;
import dev.waybill.Plan.Resource;
import dev.waybill.Topic;
import dev.waybill.conformance.Rehearsal;
import dev.waybill.testservers.RabbitServer;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PlanTest {
    @AutoClose
    private final Fixture rabbit = new Fixture();

    @Test
    void usersWithExactlyThePlannedRightsDoTheirWorkAndAreDeniedNothing() throws Exception {
        Rehearsal rehearsal = new Rehearsal();
        Map<String, Plan> plans = rehearsal.plans(rabbit.server().url());
        Map<String, RabbitServer.Rights> users = new HashMap<>();
        plans.forEach((user, plan) -> users.put(
                user,
                new RabbitServer.Rights(pattern(plan, "configure"), pattern(plan, "write"), pattern(plan, "read"))));
        rabbit.moveToOwnHost(users);
        Channel plain = rabbit.plain();
        for (Resource resource :
                plans.values().stream().reduce(Plan::and).orElseThrow().resources()) {
            create(plain, resource);
        }

        rehearsal.perform(rabbit::url);

        assertThat(rabbit.errors()).noneMatch(error -> error.contains("access_refused"));
        // The server refuses to declare a queue again with other arguments.
        rabbit.connect().admin().declare(Topic.text("eu.stock").keyed().partitions(2), "billing");
        assertThat(rabbit.connect().admin().topics()).containsExactly("eu.orders", "eu.stock", "reminders");
    }

    private static String pattern(Plan plan, String right) {
        return plan.permissions().stream()
                .filter(permission -> permission.right().equals(right))
                .map(permission ->
                        permission.on().split(" ", 2)[1].replace(".", "[.]").replace("*", ".*"))
                .collect(joining("|", "^(", ")$"));
    }

    private static void create(Channel plain, Resource resource) throws IOException {
        Map<String, String> settings = resource.settings();
        Map<String, Object> arguments = new HashMap<>();
        settings.forEach((name, value) -> {
            if (name.startsWith("x-")) {
                arguments.put(
                        name,
                        value.matches("[0-9]+")
                                ? (Object) Integer.valueOf(value)
                                : value.equals("true") ? (Object) true : value);
            }
        });
        boolean durable = settings.containsKey("durable");
        switch (resource.kind()) {
            case "exchange" ->
                plain.exchangeDeclare(
                        resource.name(),
                        settings.get("type"),
                        durable,
                        settings.containsKey("auto_delete"),
                        settings.containsKey("internal"),
                        arguments);
            case "queue" -> plain.queueDeclare(resource.name(), durable, false, false, arguments);
            case "binding" ->
                plain.queueBind(settings.get("destination"), settings.get("source"), settings.get("routing_key"));
            default -> throw new AssertionError(resource);
        }
    }
}

package dev.waybill.servicebus;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Endpoint;
import dev.waybill.MessageBroker;
import dev.waybill.Need;
import dev.waybill.Plan;
import dev.waybill.Plan.Permission;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class PlanTest extends ServiceBusCase {
    private static final Endpoint<String, String> ECHO = Endpoint.of("echo", String.class, String.class);

    private static Plan plan(Need... needs) {
        return MessageBroker.builder().url("servicebus://localhost").plan(List.of(needs));
    }

    @Test
    void planListsJustWhatDeclaringCreatesAndWithItsSettings() {
        Need[] needs = {
            new Need.Subscribe(KEYED.partitions(3), SubscribeOptions.group("Billing")),
            new Need.Delay(Topic.text("Reminders"), Duration.ofDays(1)),
            new Need.Respond(ECHO),
            new Need.Request(ECHO)
        };
        Plan plan = plan(needs);

        connect().admin().declare(List.of(needs));

        assertThat(plan.resources())
                .extracting(Plan.Resource::name)
                .containsExactlyInAnyOrderElementsOf(server.entities());
        assertThat(plan.resources())
                .allSatisfy(resource ->
                        assertThat(entity(resource.name()).description()).containsAllEntriesOf(resource.settings()));
    }

    @Test
    void groupNeedsNoManage() {
        Plan plan = plan(new Need.Subscribe(PLAIN, SubscribeOptions.group("billing")), new Need.Publish(PLAIN));

        assertThat(plan.permissions())
                .containsExactlyInAnyOrder(
                        new Permission("Send", "topic orders"),
                        new Permission("Listen", "subscription " + BILLING),
                        new Permission("Listen", "queue waybill.strikes"),
                        new Permission("Send", "topic waybill.dead.orders.billing"),
                        new Permission(
                                "Listen",
                                "subscription waybill.dead.orders.billing/subscriptions/waybill.dead.orders.billing"),
                        new Permission(
                                "Listen", "subscription waybill.redeliver.orders.billing/subscriptions/billing"));
    }

    @Test
    void whatIsMadeAtRunTimeNeedsManageAboveIt() {
        assertThat(plan(new Need.Subscribe(PLAIN, SubscribeOptions.broadcast())).permissions())
                .contains(new Permission("Manage", "topic orders"));
        assertThat(plan(new Need.Request(ECHO)).permissions()).contains(new Permission("Manage", "namespace"));
        assertThat(plan(new Need.Respond(ECHO)).permissions())
                .contains(new Permission("Send", "namespace"))
                .noneMatch(permission -> permission.right().equals("Manage"));
    }
}

package dev.waybill.pubsub;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.pubsub.v1.Subscription;
import dev.waybill.Endpoint;
import dev.waybill.MessageBroker;
import dev.waybill.Need;
import dev.waybill.Plan;
import dev.waybill.Plan.Permission;
import dev.waybill.Plan.Resource;
import dev.waybill.SubscribeOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PlanTest extends PubSubCase {
    private static final Endpoint<String, String> ECHO = Endpoint.of("echo", String.class, String.class);

    private Plan plan(Need... needs) {
        return MessageBroker.builder().url(url("endpoint")).plan(List.of(needs));
    }

    @Test
    void planListsJustWhatDeclaringCreates() {
        Need[] needs = {
            new Need.Subscribe(KEYED, SubscribeOptions.group("billing")),
            new Need.Delay(PLAIN, Duration.ofSeconds(5)),
            new Need.Respond(ECHO),
            new Need.Request(ECHO)
        };
        connectAsIfReal().admin().declare(List.of(needs));

        List<String> created = new ArrayList<>();
        wire.sent(com.google.pubsub.v1.Topic.class).forEach(topic -> created.add(topic.getName()));
        wire.sent(Subscription.class).forEach(subscription -> created.add(subscription.getName()));
        assertThat(plan(needs).resources()).extracting(Resource::name).containsExactlyInAnyOrderElementsOf(created);
    }

    @Test
    void groupComesWithItsSettingsAndRights() {
        Plan plan = plan(new Need.Subscribe(KEYED, SubscribeOptions.group("billing")));

        assertThat(plan.resources())
                .startsWith(
                        new Resource("topic", topic("keyed"), Map.of("labels.waybill-keying", "keyed")),
                        new Resource(
                                "subscription",
                                subscription("keyed~billing"),
                                Map.of(
                                        "topic", topic("keyed"),
                                        "ackDeadlineSeconds", "10",
                                        "enableMessageOrdering", "true",
                                        "messageRetentionDuration", "2678400s",
                                        "expirationPolicy", "never")));
        assertThat(plan.permissions())
                .contains(
                        new Permission("pubsub.subscriptions.consume", "subscription " + subscription("keyed~billing")),
                        new Permission("pubsub.topics.publish", "topic " + topic("waybill.dead.keyed.billing")))
                .noneMatch(permission -> permission.on().startsWith("project"));
    }

    @Test
    void whatIsNamedAtRunTimeNeedsRightsAboveIt() {
        assertThat(plan(new Need.Subscribe(PLAIN, SubscribeOptions.broadcast())).permissions())
                .contains(
                        new Permission("pubsub.topics.attachSubscription", "topic " + topic("plain")),
                        new Permission("pubsub.subscriptions.create", "project " + project),
                        new Permission("pubsub.subscriptions.delete", "project " + project));
        assertThat(plan(new Need.Respond(ECHO)).permissions())
                .contains(new Permission("pubsub.topics.publish", "topic " + topic("waybill.replies.*")));
    }
}

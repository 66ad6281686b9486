package dev.waybill.servicebus;

import com.azure.messaging.servicebus.administration.models.CreateQueueOptions;
import com.azure.messaging.servicebus.administration.models.CreateSubscriptionOptions;
import com.azure.messaging.servicebus.administration.models.CreateTopicOptions;
import dev.waybill.Plan;
import dev.waybill.Plan.Permission;
import dev.waybill.Plan.Resource;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Planner;
import dev.waybill.spi.TransportSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Plans in the words of the management API and of shared access policies. It asks for Manage only where entities are
 * made at run time, since that right also deletes.
 */
final class ServiceBusPlanner implements Planner, ServiceBusTraits {
    private final EntityNames names;
    private final Blueprints blueprints;

    ServiceBusPlanner(TransportSettings settings) {
        this.names = new EntityNames(settings::isBound);
        this.blueprints = new Blueprints(names, ClientSettings.lockDuration(settings));
    }

    @Override
    public Plan sending(Destination topic) {
        return topic.kind() == Kind.REPLIES
                ? onInboxes("Send")
                : topic(topic).and(allow("Send", "topic " + names.entity(topic)));
    }

    @Override
    public Plan receiving(Destination topic, @Nullable String group) {
        if (topic.kind() == Kind.REPLIES) {
            return onInboxes("Listen").and(onInboxes("Manage"));
        }
        if (group == null) {
            String on = "topic " + names.entity(topic);
            return topic(topic).and(allow("Listen", on)).and(allow("Manage", on));
        }
        Plan plan = topic(topic).and(subscription(topic, group));
        return topic.kind() == Kind.TOPIC ? plan.and(strikes()) : plan;
    }

    /** They come and go with their processes, so no right can be given on one. */
    private static Plan onInboxes(String right) {
        return allow(right, "namespace");
    }

    private Plan topic(Destination topic) {
        CreateTopicOptions options = blueprints.topic(topic);
        Map<String, String> settings = new HashMap<>(Map.of(
                "SupportOrdering", String.valueOf(options.isSupportOrdering()),
                "UserMetadata", options.getUserMetadata()));
        if (topic.kind() == Kind.REQUESTS) {
            settings.put(
                    "DefaultMessageTimeToLive",
                    options.getDefaultMessageTimeToLive().toString());
        }
        return create("topic", names.entity(topic), settings);
    }

    private Plan subscription(Destination topic, String group) {
        Source source = names.group(topic, group);
        String path = source.entity() + "/subscriptions/" + source.subscription();
        CreateSubscriptionOptions options = blueprints.group(topic, group);
        Map<String, String> settings = Map.of(
                "LockDuration", options.getLockDuration().toString(),
                "RequiresSession", String.valueOf(options.isSessionRequired()),
                "MaxDeliveryCount", String.valueOf(options.getMaxDeliveryCount()),
                "DeadLetteringOnMessageExpiration", String.valueOf(options.isDeadLetteringOnMessageExpiration()),
                "UserMetadata", options.getUserMetadata());
        return create("subscription", path, settings).and(allow("Listen", "subscription " + path));
    }

    private static Plan strikes() {
        String name = StrikeCounters.QUEUE.entity();
        CreateQueueOptions options = Blueprints.strikes();
        Map<String, String> settings = Map.of(
                "LockDuration", options.getLockDuration().toString(),
                "RequiresSession", String.valueOf(options.isSessionRequired()));
        return create("queue", name, settings).and(allow("Listen", "queue " + name));
    }

    private static Plan create(String kind, String name, Map<String, String> settings) {
        return new Plan(List.of(new Resource(kind, name, settings)), List.of());
    }

    private static Plan allow(String right, String on) {
        return new Plan(List.of(), List.of(new Permission(right, on)));
    }
}

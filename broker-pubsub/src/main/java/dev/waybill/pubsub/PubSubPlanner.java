package dev.waybill.pubsub;

import com.google.pubsub.v1.Subscription;
import dev.waybill.Plan;
import dev.waybill.Plan.Permission;
import dev.waybill.Plan.Resource;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Planner;
import dev.waybill.spi.TransportSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans in the words of Pub/Sub's REST API and of IAM. The rights to look are among them, since without those a message
 * that no group would keep cannot be refused, and delayed messages cannot be found.
 */
final class PubSubPlanner implements Planner, PubSubTraits {
    private final Names names;
    private final Blueprints blueprints;

    PubSubPlanner(Target target, TransportSettings settings) {
        this.names = new Names(target.project(), settings::isBound);
        this.blueprints = new Blueprints(names, target.isEmulator());
    }

    @Override
    public Plan sending(Destination topic) {
        return topic(topic, "topics.get", "topics.publish");
    }

    @Override
    public Plan receiving(Destination topic, @Nullable String group) {
        if (group == null) { // IAM has no wildcards, and the subscription's name is new each time.
            return topic(topic, "topics.get", "topics.attachSubscription")
                    .and(new Plan(
                            List.of(),
                            allow(
                                    "project " + Names.id(names.project()),
                                    "subscriptions.create",
                                    "subscriptions.get",
                                    "subscriptions.consume",
                                    "subscriptions.delete")));
        }
        Subscription subscription = blueprints.group(topic, group);
        Map<String, String> settings = labels(subscription.getLabelsMap());
        settings.put("topic", subscription.getTopic());
        settings.put("ackDeadlineSeconds", String.valueOf(subscription.getAckDeadlineSeconds()));
        settings.put("enableMessageOrdering", String.valueOf(subscription.getEnableMessageOrdering()));
        settings.put(
                "messageRetentionDuration",
                subscription.getMessageRetentionDuration().getSeconds() + "s");
        settings.put("expirationPolicy", "never");
        return topic(topic, "topics.get")
                .and(new Plan(
                        List.of(new Resource("subscription", subscription.getName(), settings)),
                        allow("subscription " + subscription.getName(), "subscriptions.get", "subscriptions.consume")));
    }

    /** The inboxes that a wildcard stands for are in their callers' plans. */
    private Plan topic(Destination topic, String... rights) {
        if (topic.name().endsWith("*")) {
            return new Plan(List.of(), allow("topic " + names.project() + "/topics/" + topic.name(), rights));
        }
        String name = names.topic(topic);
        return new Plan(
                List.of(new Resource(
                        "topic", name, labels(Blueprints.topic(name, topic).getLabelsMap()))),
                allow("topic " + name, rights));
    }

    private static Map<String, String> labels(Map<String, String> labels) {
        Map<String, String> settings = new HashMap<>();
        labels.forEach((name, value) -> settings.put("labels." + name, value));
        return settings;
    }

    private static List<Permission> allow(String on, String... rights) {
        return Stream.of(rights)
                .map(right -> new Permission("pubsub." + right, on))
                .toList();
    }
}

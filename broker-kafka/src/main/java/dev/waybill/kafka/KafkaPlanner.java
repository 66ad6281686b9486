package dev.waybill.kafka;

import dev.waybill.Plan;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Planner;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lists topics and ACLs. A group is no resource, and each right that is listed implies Describe. */
final class KafkaPlanner implements Planner, KafkaTraits {
    private final ClientSettings settings;

    KafkaPlanner(ClientSettings settings) {
        this.settings = settings;
    }

    @Override
    public Plan sending(Destination topic) {
        return plan(topic, List.of(onTopic("Write", topic)));
    }

    @Override
    public Plan receiving(Destination topic, @Nullable String group) {
        List<Plan.Permission> rights = new ArrayList<>(List.of(onTopic("Read", topic)));
        if (group != null) {
            if (Topics.isKeptUntilSettled(topic)) {
                rights.add(onTopic("Delete", topic));
            }
            rights.add(new Plan.Permission("Read", "group " + group));
        }
        return plan(topic, rights);
    }

    private Plan plan(Destination topic, List<Plan.Permission> forUse) {
        List<Plan.Permission> rights = new ArrayList<>(List.of(onTopic("DescribeConfigs", topic)));
        rights.addAll(forUse);
        settings.transactionalId().ifPresent(id -> rights.add(new Plan.Permission("Write", "transactional-id " + id)));
        if (topic.name().endsWith("*")) {
            return new Plan(List.of(), rights); // Each caller's plan has its own inbox.
        }
        int replicas = settings.replicationFactor().orElse(Topics.USUAL_REPLICAS);
        Map<String, String> config = new HashMap<>(Topics.configFor(topic, replicas, settings));
        config.put("partitions", Integer.toString(topic.partitions()));
        config.put("replication.factor", Integer.toString(replicas));
        return new Plan(List.of(new Plan.Resource("topic", topic.name(), config)), rights);
    }

    private static Plan.Permission onTopic(String right, Destination topic) {
        return new Plan.Permission(right, "topic " + topic.name());
    }
}

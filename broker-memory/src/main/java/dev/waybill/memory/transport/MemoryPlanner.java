package dev.waybill.memory.transport;

import dev.waybill.Plan;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Planner;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The memory broker has topics, groups that are only positions, and no permissions. */
final class MemoryPlanner extends MemoryTraits implements Planner {
    @Override
    public Plan sending(Destination topic) {
        Map<String, String> settings =
                Map.of("partitions", Integer.toString(topic.partitions()), "keyed", Boolean.toString(topic.keyed()));
        return new Plan(
                topic.name().endsWith("*") ? List.of() : List.of(new Plan.Resource("topic", topic.name(), settings)),
                List.of());
    }

    @Override
    public Plan receiving(Destination topic, @Nullable String group) {
        return sending(topic);
    }
}

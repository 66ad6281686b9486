package dev.waybill.cli;

import dev.waybill.Admin;
import dev.waybill.GroupDescription;
import dev.waybill.MessageBroker;
import dev.waybill.TopicDescription;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "topics",
        header = "List the topics, or one topic's partitions.",
        footer = {"  waybill topics", "  waybill topics orders --json"})
final class TopicsCommand implements Task {
    @Parameters(
            arity = "0..1",
            paramLabel = "TOPIC",
            converter = Values.Name.class,
            description = "A topic to look into.")
    Optional<String> topic = Optional.empty();

    @Override
    public void run(Session session) {
        MessageBroker broker = session.connect();
        Admin admin = broker.admin();
        List<Row> rows;
        if (topic.isPresent()) {
            rows = new Inventory(broker)
                    .topic(topic.get()).partitions().stream()
                            .map(TopicsCommand::row)
                            .toList();
        } else {
            Map<String, List<GroupDescription>> groups =
                    admin.groups().stream().collect(Collectors.groupingBy(GroupDescription::topic));
            rows = admin.topics().stream()
                    .flatMap(name -> new Inventory(broker).find(name).stream())
                    .map(found -> row(found, groups.getOrDefault(found.name(), List.of())))
                    .toList();
        }
        session.screen().table(rows, "There are no topics.");
    }

    private static Row row(TopicDescription topic, List<GroupDescription> groups) {
        return Row.of("topic", topic.name())
                .and("keyed", topic.keyed())
                .and("partitions", topic.partitions().size())
                .and("published", published(topic))
                .and("groups", Inventory.names(groups));
    }

    private static Row row(TopicDescription.Partition partition) {
        return Row.of("partition", partition.number())
                .and("start", partition.start())
                .and("end", partition.end())
                .and("leader", partition.leader())
                .and("replicas", Optional.of(partition.replicas()).filter(names -> !names.isEmpty()))
                .and(
                        "inSync",
                        Optional.of(partition.inSyncReplicas())
                                .filter(names -> !partition.replicas().isEmpty()));
    }

    /** How many messages the topic has ever taken, if every partition says. */
    static OptionalLong published(TopicDescription topic) {
        List<OptionalLong> counts = topic.partitions().stream()
                .map(TopicDescription.Partition::published)
                .toList();
        return counts.contains(OptionalLong.empty())
                ? OptionalLong.empty()
                : counts.stream().mapToLong(OptionalLong::getAsLong).reduce(Long::sum);
    }
}

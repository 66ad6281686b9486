package dev.waybill.cli;

import dev.waybill.MessageBroker;
import dev.waybill.TopicDescription;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "declare",
        header = "Create a topic and its groups, or all that a service needs.",
        description = "What exists stays as it is, so it may be repeated.",
        footer = {
            "  waybill declare orders --keyed --group billing,shipping",
            "  waybill declare --name checkout --publish orders --delay 1h --request quotes"
        })
final class DeclareCommand implements Task {
    @Mixin
    Needs needs = new Needs();

    @Override
    public void run(Session session) {
        MessageBroker broker = session.connect(needs.builder(session));
        Inventory inventory = new Inventory(broker);
        Set<String> keyed = needs.topics().stream()
                .filter(name -> isKeyed(name, inventory.find(name), session.screen()))
                .collect(Collectors.toSet());
        broker.admin().declare(needs.list(keyed::contains));

        List<Row> rows = needs.topics().stream()
                .map(inventory::topic)
                .map(topic -> Row.of("topic", topic.name())
                        .and("keyed", topic.keyed())
                        .and("partitions", topic.partitions().size())
                        .and("groups", Inventory.names(broker.admin().groups(topic.name()))))
                .toList();
        needs.endpoints().forEach(name -> session.screen().note("Declared the endpoint " + name + "."));
        session.screen().table(rows, "No topic was named.");
    }

    private boolean isKeyed(String name, Optional<TopicDescription> existing, Screen screen) {
        boolean asked = needs.asksForKeys(name);
        boolean keyed = existing.flatMap(TopicDescription::keyed).orElse(asked);
        if (asked && !keyed) {
            throw Failure.usage("The topic " + name + " was created unkeyed, and stays so for life. Use a new topic.");
        }
        existing.map(topic -> topic.partitions().size())
                .filter(count -> !needs.partitions.orElse(count).equals(count))
                .ifPresent(count ->
                        screen.warn(name + " exists, and keeps its " + Screen.count(count, "partition") + "."));
        return keyed;
    }
}

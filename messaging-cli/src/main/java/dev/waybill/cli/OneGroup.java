package dev.waybill.cli;

import dev.waybill.GroupDescription;
import dev.waybill.MessageBroker;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Names the group that a command works on. */
final class OneGroup {
    @Parameters(paramLabel = "TOPIC", converter = Values.Name.class, description = "The topic.")
    String topic = "";

    @Option(
            names = {"-g", "--group"},
            required = true,
            paramLabel = "GROUP",
            converter = Values.Name.class,
            description = "The group. Required.")
    String group = "";

    GroupDescription find(MessageBroker broker) {
        return new Inventory(broker).group(topic, group);
    }

    Row row() {
        return Row.of("topic", topic).and("group", group);
    }

    @Override
    public String toString() {
        return group + " on " + topic;
    }
}

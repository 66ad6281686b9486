package dev.waybill.cli;

import dev.waybill.GroupDescription;
import dev.waybill.MessageBroker;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "delete",
        header = "Delete a stopped group, or a whole topic.",
        footer = {"  waybill delete orders --group audit", "  waybill delete scratch --yes"})
final class DeleteCommand implements Task {
    @Parameters(paramLabel = "TOPIC", converter = Values.Name.class, description = "The topic.")
    String topic = "";

    @Option(
            names = {"-g", "--group"},
            paramLabel = "GROUP",
            converter = Values.Name.class,
            description = "Delete only this group, with its dead letters and what it has not settled.")
    Optional<String> group = Optional.empty();

    @Override
    public void run(Session session) throws IOException {
        MessageBroker broker = session.connect();
        List<GroupDescription> groups = new Inventory(broker).groups(Optional.of(topic), group);
        groups.forEach(Inventory::requireStopped);
        String what = group.map(name -> "the group " + name + " on " + topic).orElse("the topic " + topic);
        if (group.isPresent()) {
            session.confirm("delete %s, whose lag is %s, with its dead letters"
                    .formatted(
                            what,
                            Table.text(broker.admin().lag(topic, group.get()).total())));
            broker.admin().deleteGroup(topic, group.get());
        } else {
            session.confirm(
                    "delete %s, with all its messages and %s".formatted(what, Screen.count(groups.size(), "group")));
            broker.admin().deleteTopic(topic);
        }
        session.screen()
                .result(
                        "Deleted " + what + ".",
                        Row.of("topic", topic)
                                .and("topicDeleted", group.isEmpty())
                                .and("groupsDeleted", Inventory.names(groups)));
    }
}

package dev.waybill.cli;

import dev.waybill.GroupDescription;
import dev.waybill.MessageBroker;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Narrows a command that looks at groups. */
final class Scope {
    @Parameters(arity = "0..1", paramLabel = "TOPIC", converter = Values.Name.class, description = "Only this topic.")
    Optional<String> topic = Optional.empty();

    @Option(
            names = {"-g", "--group"},
            paramLabel = "GROUP",
            converter = Values.Name.class,
            description = "Only this group.")
    Optional<String> group = Optional.empty();

    List<GroupDescription> groups(MessageBroker broker) {
        return new Inventory(broker).groups(topic, group);
    }

    static Row row(GroupDescription group) {
        return Row.of("topic", group.topic()).and("group", group.name());
    }

    static Optional<String> state(GroupDescription group) {
        return Optional.of(group.state())
                .filter(state -> state != GroupDescription.State.UNKNOWN)
                .map(state -> state.name().toLowerCase(Locale.ROOT));
    }
}

package dev.waybill.cli;

import dev.waybill.GroupDescription;
import dev.waybill.Lag;
import dev.waybill.MessageBroker;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "lag",
        header = "Show how many messages each group has not settled.",
        footer = {"  waybill lag", "  waybill lag orders --group billing --partitions"})
final class LagCommand implements Task {
    @Mixin
    Scope scope = new Scope();

    @Option(names = "--partitions", description = "Show each partition.")
    boolean byPartition;

    @Override
    public void run(Session session) {
        MessageBroker broker = session.connect();
        List<Row> rows = scope.groups(broker).stream()
                .flatMap(group -> rows(group, broker.admin().lag(group.topic(), group.name())))
                .toList();
        session.screen().table(rows, "There are no groups.");
    }

    private Stream<Row> rows(GroupDescription group, Lag lag) {
        if (!byPartition) {
            return Stream.of(Scope.row(group).and("state", Scope.state(group)).and("lag", lag.total()));
        }
        if (lag.partitions().isEmpty()) {
            return Stream.of(
                    Scope.row(group).and("partition", OptionalInt.empty()).and("lag", lag.total()));
        }
        return lag.partitions().entrySet().stream()
                .map(each -> Scope.row(group).and("partition", each.getKey()).and("lag", each.getValue()));
    }
}

package dev.waybill.cli;

import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "groups",
        header = "List the groups, and whether they are running.",
        footer = {"  waybill groups", "  waybill groups orders --json"})
final class GroupsCommand implements Task {
    @Mixin
    Scope scope = new Scope();

    @Override
    public void run(Session session) {
        List<Row> rows = scope.groups(session.connect()).stream()
                .map(group -> Scope.row(group).and("state", Scope.state(group)).and("instances", group.members()))
                .toList();
        session.screen().table(rows, "There are no groups.");
    }
}

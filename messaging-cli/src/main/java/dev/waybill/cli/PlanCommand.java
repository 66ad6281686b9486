package dev.waybill.cli;

import dev.waybill.Plan;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "plan",
        header = "List the native resources and permissions that a service needs.",
        description = "It does not connect: the URL says only which kind of broker, and any bindings."
                + " A * in a name stands for a part that is known only at run time.",
        footer = {
            "  waybill plan orders --keyed --group billing --url kafka://anywhere",
            "  waybill plan --name billing --subscribe orders:billing --keyed-topic orders --publish invoices"
        })
final class PlanCommand implements Task {
    @Mixin
    Needs needs = new Needs();

    @Override
    public void run(Session session) {
        Plan plan = needs.builder(session).plan(needs.list(needs::asksForKeys));
        List<Row> resources = plan.resources().stream()
                .map(each ->
                        Row.of("kind", each.kind()).and("name", each.name()).and("settings", each.settings()))
                .toList();
        List<Row> permissions = plan.permissions().stream()
                .map(each -> Row.of("right", each.right()).and("on", each.on()))
                .toList();
        Screen screen = session.screen();
        if (screen.wantsJson()) {
            screen.json(Row.of("resources", resources.stream().map(Row::cells).toList())
                    .and("permissions", permissions.stream().map(Row::cells).toList())
                    .cells());
        } else {
            screen.table(resources, "It needs no resource.");
            screen.line("");
            screen.table(permissions, "It needs no permission.");
        }
    }
}

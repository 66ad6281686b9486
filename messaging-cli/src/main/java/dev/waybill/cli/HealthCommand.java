package dev.waybill.cli;

import dev.waybill.BrokerAccessException;
import dev.waybill.BrokerUnavailableException;
import dev.waybill.Health;
import dev.waybill.MessageBroker;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;

@Command(
        name = "health",
        header = "Say whether the broker answers, and fail if it does not.",
        footer = "  waybill health --option connectTimeout=3s || page-someone")
final class HealthCommand implements Task {
    @Override
    public void run(Session session) {
        MessageBroker broker;
        try {
            broker = session.connect();
        } catch (BrokerUnavailableException | BrokerAccessException e) {
            show(session, Optional.empty(), List.of(String.valueOf(e.getMessage())));
            throw e;
        }
        Health health = broker.health();
        show(session, Optional.of(broker.brokerName()), health.problems());
        if (!health.isUp()) {
            throw new Failure(Exit.DOWN, String.join(" ", health.problems()));
        }
    }

    private static void show(Session session, Optional<String> broker, List<String> problems) {
        Row row = Row.of("broker", broker).and("status", problems.isEmpty() ? "up" : "down");
        if (session.screen().wantsJson()) {
            session.screen()
                    .json(row.and(
                                    "problems",
                                    problems.stream().map(Secrets::scrub).toList())
                            .cells());
        } else {
            Table.of(List.of(row)).forEach(session.screen()::line);
        }
    }
}

package dev.waybill.cli;

import dev.waybill.MessageBroker;
import dev.waybill.MessagingException;
import dev.waybill.spi.Text;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "top",
        header = "Watch each group's rates, lag and dead letters.",
        description =
                "It fills the terminal until you press q. Without a terminal, or with --json or --count, it prints"
                        + " a table for each interval.",
        footer = {"  waybill top", "  waybill top orders --interval 10s --count 6 --json"})
final class TopCommand implements Task {
    private static final String NONE = "There are no groups.";

    @Mixin
    Scope scope = new Scope();

    @Option(names = "--interval", paramLabel = "DURATION", description = "The time between samples. Default: 2s.")
    Duration interval = Duration.ofSeconds(2);

    @Option(
            names = {"-n", "--count"},
            paramLabel = "N",
            converter = Values.Positive.class,
            description = "How many tables to print. Default: 1.")
    Optional<Integer> count = Optional.empty();

    @Override
    public void run(Session session) throws IOException, InterruptedException {
        MessageBroker broker = session.connect();
        Meter meter = new Meter(broker, scope);
        List<Row> first = meter.read();
        Screen screen = session.screen();
        if (screen.isTerminal()
                && session.shell().isTerminal(Shell.Standard.IN)
                && !screen.wantsJson()
                && count.isEmpty()) {
            watch(broker, meter, first, screen);
            return;
        }
        for (int i = 0; i < count.orElse(1); i++) {
            Thread.sleep(interval.toMillis());
            screen.table(meter.read(), NONE);
        }
    }

    /** An outage is what the operator may be watching, so it leaves the last figures up and goes on. */
    private void watch(MessageBroker broker, Meter meter, List<Row> first, Screen screen)
            throws IOException, InterruptedException {
        List<Row> rows = first;
        Instant sampled = Instant.now();
        String problem = "";
        screen.muteWarnings();
        try (LiveView view = new LiveView()) {
            while (true) {
                view.show(
                        "%s at %s, every %s. Press q to quit."
                                .formatted(broker.brokerName(), Table.text(sampled), Text.of(interval)),
                        problem,
                        rows.isEmpty() ? List.of(NONE) : Table.of(rows));
                if (!view.stay(interval)) {
                    return;
                }
                try {
                    rows = meter.read();
                    sampled = Instant.now();
                    problem = "";
                } catch (MessagingException | Failure e) {
                    if (Failure.of(e).exit() == Exit.INTERRUPTED) {
                        throw e;
                    }
                    problem = Secrets.scrub(Failure.of(e).reason());
                }
            }
        }
    }
}

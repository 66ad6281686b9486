package dev.waybill.cli;

import dev.waybill.MessageBroker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "verify",
        header = "Check Waybill's promises against this broker.",
        description = "It uses temporary topics whose names start with verify-, and removes them, after Ctrl-C too."
                + " It needs the rights to create and delete topics and groups.",
        footer = "  waybill verify --url amqp://rabbit.internal")
final class VerifyCommand implements Task {
    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "How long to wait for each outcome. Default: 60s.")
    Duration timeout = Duration.ofSeconds(60);

    @Override
    public void run(Session session) throws InterruptedException {
        MessageBroker broker = session.connect();
        Screen screen = session.screen();
        screen.muteWarnings(); // The checks fail handlers on purpose.
        Scratch scratch = new Scratch(broker);
        List<Row> rows = new ArrayList<>();
        List<String> left = new ArrayList<>();
        int failed = 0;
        try {
            for (var check : new Promises(broker, scratch, timeout).checks().entrySet()) {
                Optional<String> problem = attempt(check.getKey(), check.getValue(), screen);
                rows.add(Row.of("promise", check.getKey())
                        .and("kept", problem.isEmpty())
                        .and("problem", problem));
                failed += problem.isPresent() ? 1 : 0;
            }
        } finally {
            Session.finish(() -> left.addAll(scratch.remove()));
            if (!left.isEmpty()) {
                screen.note("Could not remove " + Table.text(left) + ". Remove each with: waybill delete TOPIC");
            }
        }
        if (screen.wantsJson()) {
            screen.table(rows, "");
        }
        if (failed > 0 || !left.isEmpty()) {
            throw new Failure(
                    Exit.FAILED,
                    "%d of %d checks failed on %s%s."
                            .formatted(
                                    failed,
                                    rows.size(),
                                    broker.brokerName(),
                                    left.isEmpty() ? "" : ", and topics are left"));
        }
        screen.note("All %d checks passed on %s, and their topics are removed."
                .formatted(rows.size(), broker.brokerName()));
    }

    /** Returns what went wrong. A broker that refuses the check, or is down, has not broken a promise. */
    private static Optional<String> attempt(String promise, Promises.Check check, Screen screen)
            throws InterruptedException {
        Optional<String> problem = Optional.empty();
        try (Progress progress = screen.progress(() -> "...     " + promise)) {
            check.run();
        } catch (RuntimeException e) {
            Failure failure = Failure.of(e);
            if (failure.exit() != Exit.FAILED) {
                throw failure;
            }
            problem = Optional.of(Secrets.scrub(failure.reason()));
        }
        if (!screen.wantsJson()) {
            screen.line((problem.isEmpty() ? "ok      " : "FAILED  ") + promise);
            problem.ifPresent(reason -> screen.line("        " + reason));
        }
        return problem;
    }
}

package dev.waybill.cli;

import dev.waybill.DeadLetter;
import dev.waybill.MessageBroker;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "peek",
        header = "Show the oldest dead letters, which stay where they are.",
        description = "--json writes whole messages, which publish reads.",
        footer = {
            "  waybill dlq peek orders --group billing --count 1 --stack",
            "  waybill dlq peek orders --group billing --key c-7 --json"
        })
final class DlqPeekCommand implements Task {
    @Mixin
    OneGroup target = new OneGroup();

    @Mixin
    LetterFilter filter = new LetterFilter();

    @Option(
            names = {"-n", "--count"},
            paramLabel = "N",
            converter = Values.Positive.class,
            description = "How many to show. Default: 10.")
    int count = 10;

    @Option(names = "--stack", description = "Show the stack traces.")
    boolean stack;

    @Mixin
    Survey survey = new Survey();

    @Override
    public void run(Session session) {
        MessageBroker broker = session.connect();
        target.find(broker);
        Screen screen = session.screen();
        AtomicLong matched = new AtomicLong();
        int wanted = filter.takesAll() ? count : Math.max(count, Survey.MOST);
        OptionalLong unseen = survey.read(broker.deadLetters(target.topic, target.group), wanted, letter -> {
            if (filter.test(letter) && matched.incrementAndGet() <= count) {
                show(letter, screen);
            }
        });
        if (matched.get() == 0) {
            screen.note((filter.takesAll() ? "There are no dead letters." : "No dead letter matches.")
                    + Survey.remainder(unseen));
        } else if (matched.get() > count || !unseen.equals(OptionalLong.of(0))) {
            boolean allMatch = filter.takesAll() && unseen.isPresent();
            screen.note("Shown: %d of %s.%s"
                    .formatted(
                            Math.min(count, matched.get()),
                            Table.text(matched.get() + (allMatch ? unseen.getAsLong() : 0)),
                            allMatch ? "" : Survey.remainder(unseen)));
        }
    }

    private void show(DeadLetter letter, Screen screen) {
        if (screen.wantsJson()) {
            Row facts = target.row()
                    .and("reason", letter.reason())
                    .and("attempts", letter.attempts())
                    .and("deadSince", letter.time())
                    .and("stackTrace", letter.stackTrace());
            screen.data(Records.write(letter.encoded(), facts));
            return;
        }
        screen.line(Bodies.heading(letter.time(), letter.encoded(), letter.headers()));
        screen.line("  After " + Screen.count(letter.attempts(), "attempt") + ": " + letter.reason());
        if (stack) {
            letter.stackTrace().lines().forEach(line -> screen.line("    " + line.replace("\t", "  ")));
        }
        screen.line("  " + Bodies.readable(letter.encoded().body()));
    }
}

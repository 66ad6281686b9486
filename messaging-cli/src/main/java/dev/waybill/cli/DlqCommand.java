package dev.waybill.cli;

import dev.waybill.DeadLetter;
import dev.waybill.DeadLetters;
import dev.waybill.MessageBroker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "dlq",
        header = "List, read, replay and discard dead letters.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {DlqListCommand.class, DlqPeekCommand.class, DlqCommand.Replay.class, DlqCommand.Discard.class},
        footer = {
            "  waybill dlq list",
            "  waybill dlq peek orders --group billing --reason timeout",
            "  waybill dlq replay orders --group billing --reason timeout"
        })
final class DlqCommand {
    @Command(
            name = "replay",
            header = "Send dead letters back to their group, and to no other.",
            description = "They keep their ids and get fresh attempts, but have left their keys' order.",
            footer = {
                "  waybill dlq replay orders --group billing --since 2h --dry-run",
                "  waybill dlq replay orders --group billing --reason timeout"
            })
    static final class Replay extends Pass {
        Replay() {
            super("replay", "Replayed");
        }

        @Override
        long apply(Session session, DeadLetters letters) {
            return watched(session, filter, letters::replay);
        }
    }

    @Command(
            name = "discard",
            header = "Remove dead letters for good.",
            footer = {
                "  waybill dlq discard orders --group billing --key c-7",
                "  waybill dlq discard orders --group billing --until 30d --yes"
            })
    static final class Discard extends Pass {
        Discard() {
            super("discard", "Discarded");
        }

        @Override
        long apply(Session session, DeadLetters letters) throws IOException {
            if (!session.needsConfirming()) {
                return watched(session, filter, letters::discard);
            }
            Optional<Preview> complete = letters.count().isEmpty()
                    ? Optional.empty()
                    : Optional.of(preview(letters)).filter(Preview::isComplete);
            if (complete.isEmpty()) {
                session.confirm("discard every %sdead letter of %s, for good"
                        .formatted(filter.takesAll() ? "" : "matching ", target));
                return watched(session, filter, letters::discard);
            }
            List<String> ids = complete.get().ids();
            if (ids.isEmpty()) {
                return 0;
            }
            session.confirm("discard %s of %s, for good".formatted(Screen.count(ids.size(), "dead letter"), target));
            Set<String> agreed = Set.copyOf(ids); // More may have come while the question was open.
            return watched(session, filter.and(letter -> agreed.contains(letter.id())), letters::discard);
        }
    }

    /** Goes through one group's letters, and does something to those that match. */
    abstract static class Pass implements Task {
        @Mixin
        OneGroup target = new OneGroup();

        @Mixin
        LetterFilter filter = new LetterFilter();

        @Option(names = "--dry-run", description = "Only say how many match.")
        boolean dryRun;

        private final String verb;
        private final String done;

        record Preview(List<String> ids, OptionalLong unseen) {
            boolean isComplete() {
                return unseen.equals(OptionalLong.of(0));
            }
        }

        Pass(String verb, String done) {
            this.verb = verb;
            this.done = done;
        }

        /** Returns how many letters it was done to. */
        abstract long apply(Session session, DeadLetters letters) throws IOException;

        @Override
        public void run(Session session) throws IOException {
            MessageBroker broker = session.connect();
            target.find(broker);
            DeadLetters letters = broker.deadLetters(target.topic, target.group);
            if (dryRun) {
                rehearse(session.screen(), letters);
                return;
            }
            long count = apply(session, letters);
            OptionalLong left = letters.count();
            session.screen()
                    .result(
                            "%s %s of %s. Left: %s."
                                    .formatted(done, Screen.count(count, "dead letter"), target, Table.text(left)),
                            target.row()
                                    .and(done.toLowerCase(Locale.ROOT), count)
                                    .and("left", left));
        }

        private void rehearse(Screen screen, DeadLetters letters) {
            OptionalLong all = filter.takesAll() ? letters.count() : OptionalLong.empty();
            Preview preview = all.isPresent() ? new Preview(List.of(), OptionalLong.of(0)) : preview(letters);
            long matched = all.orElse(preview.ids().size());
            screen.result(
                    "Would %s %s%s of %s.%s"
                            .formatted(
                                    verb,
                                    preview.isComplete() ? "" : "at least ",
                                    Screen.count(matched, "dead letter"),
                                    target,
                                    Survey.remainder(preview.unseen())),
                    target.row().and("dryRun", true).and("matched", matched).and("notExamined", preview.unseen()));
        }

        Preview preview(DeadLetters letters) {
            List<String> ids = new ArrayList<>();
            OptionalLong unseen = Survey.peek(letters, Survey.MOST, letter -> {
                if (filter.test(letter)) {
                    ids.add(letter.id());
                }
            });
            return new Preview(ids, unseen);
        }

        static long watched(Session session, Predicate<DeadLetter> filter, ToLongFunction<Predicate<DeadLetter>> pass) {
            AtomicLong examined = new AtomicLong();
            try (Progress progress =
                    session.screen().progress(() -> "Examined " + Screen.count(examined.get(), "dead letter"))) {
                return pass.applyAsLong(letter -> {
                    examined.incrementAndGet();
                    return filter.test(letter);
                });
            }
        }
    }
}

package dev.waybill.cli;

import dev.waybill.DeadLetters;
import dev.waybill.GroupDescription;
import dev.waybill.MessageBroker;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "list",
        header = "Count dead letters by group and reason.",
        footer = {"  waybill dlq list", "  waybill dlq list orders --group billing --since 2h"})
final class DlqListCommand implements Task {
    @Mixin
    Scope scope = new Scope();

    @Mixin
    LetterFilter filter = new LetterFilter();

    @Mixin
    Survey survey = new Survey();

    @Override
    public void run(Session session) {
        MessageBroker broker = session.connect();
        List<Row> rows = new ArrayList<>();
        boolean partial = false;
        for (GroupDescription group : scope.groups(broker)) {
            DeadLetters letters = broker.deadLetters(group.topic(), group.name());
            Reasons reasons = new Reasons();
            OptionalLong unseen = count(letters, reasons);
            for (Reasons.Tally tally : reasons.tallies()) {
                rows.add(row(group, OptionalLong.of(tally.count()), Optional.of(tally)));
            }
            if (!unseen.equals(OptionalLong.of(0))) {
                rows.add(row(group, unseen, Optional.empty()));
                partial = true;
            }
        }
        session.screen().table(rows, filter.takesAll() ? "There are no dead letters." : "No dead letter matches.");
        if (partial) {
            session.screen()
                    .note("Letters of unknown reason were not examined, and may not match. --requeue reads them all,"
                            + " by taking each and putting it back.");
        }
    }

    private OptionalLong count(DeadLetters letters, Reasons reasons) {
        try {
            return survey.read(letters, Survey.MOST, letter -> {
                if (filter.test(letter)) {
                    reasons.add(letter);
                }
            });
        } catch (Failure e) {
            if (e.exit() != Exit.NOT_SUPPORTED) {
                throw e;
            }
            return letters.count();
        }
    }

    private static Row row(GroupDescription group, OptionalLong count, Optional<Reasons.Tally> tally) {
        return Scope.row(group)
                .and("count", count)
                .and("oldest", tally.map(Reasons.Tally::oldest))
                .and("newest", tally.map(Reasons.Tally::newest))
                .and("reason", tally.map(Reasons.Tally::reason));
    }
}

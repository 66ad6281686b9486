package dev.waybill.cli;

import dev.waybill.Admin;
import dev.waybill.Capability;
import dev.waybill.MessageBroker;
import dev.waybill.Position;
import dev.waybill.StartAt;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "seek",
        header = "Move a stopped group, to skip messages or to get them again.",
        footer = {
            "  waybill seek orders --group billing --to 2h",
            "  waybill seek orders --group billing --to latest --yes",
            "  waybill seek orders --group billing --position 0:1500 --position 3:20"
        })
final class SeekCommand implements Task {
    @Mixin
    OneGroup target = new OneGroup();

    @Option(
            names = "--to",
            paramLabel = "WHERE",
            description = "earliest, latest, a time such as 2030-01-31T09:00:00Z, or how long ago such as 2h.")
    Optional<StartAt> start = Optional.empty();

    @Option(
            names = "--position",
            paramLabel = "PARTITION:OFFSET",
            converter = Place.class,
            description = "Move just these partitions, each to an offset.")
    List<Position> positions = new ArrayList<>();

    static final class Place implements ITypeConverter<Position> {
        @Override
        public Position convert(String text) {
            Matcher parts = Pattern.compile("([0-9]{1,9}):([0-9]{1,18})").matcher(text.strip());
            if (!parts.matches()) {
                throw Values.refusal(text, "a partition and an offset, such as 0:1500");
            }
            return new Position(Integer.parseInt(parts.group(1)), Long.parseLong(parts.group(2)));
        }
    }

    @Override
    public void run(Session session) throws IOException {
        if (start.isPresent() != positions.isEmpty()) {
            throw Failure.usage("Say where to, with either --to or --position.");
        }
        MessageBroker broker = session.connect();
        Capability needed = start.isPresent() ? Capability.SEEK : Capability.SEEK_TO_POSITION;
        if (!broker.supports(needed)) {
            throw needed.refusal(broker.brokerName());
        }
        Inventory.requireStopped(target.find(broker));
        Admin admin = broker.admin();
        OptionalLong before = admin.lag(target.topic, target.group).total();
        session.confirm("move %s, whose lag is %s, to %s".formatted(target, Table.text(before), where()));
        if (start.isPresent()) {
            admin.seek(target.topic, target.group, start.get());
        } else {
            admin.seek(target.topic, target.group, positions);
        }
        OptionalLong after = admin.lag(target.topic, target.group).total();
        session.screen()
                .result(
                        "Moved %s to %s. Its lag was %s, and is now %s."
                                .formatted(target, where(), Table.text(before), Table.text(after)),
                        target.row().and("lagBefore", before).and("lag", after));
    }

    private String where() {
        if (start.isEmpty()) {
            return Table.text(positions.stream()
                    .map(at -> at.partition() + ":" + at.offset())
                    .toList());
        }
        if (start.get() instanceof StartAt.Time at) {
            return Table.text(at.time());
        }
        return start.get().equals(StartAt.earliest()) ? "the oldest message" : "the end";
    }
}

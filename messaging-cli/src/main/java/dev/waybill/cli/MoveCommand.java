package dev.waybill.cli;

import dev.waybill.GroupDescription;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingException;
import dev.waybill.StartAt;
import dev.waybill.TopicDescription;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "move",
        header = "Copy a topic to another broker, keeping ids, headers and key order.",
        description =
                "It reads as a group at the source, and settles each message once the target holds it. So it can be"
                        + " killed and run again with nothing lost, though some messages may then come twice. A missing target"
                        + " is created with the source's keying and groups.",
        footer = {
            "  waybill move orders --to nats://new:4222",
            "  waybill move orders --to nats://new:4222 --from latest --follow",
            "  waybill move orders --to nats://new:4222 --group billing"
        })
final class MoveCommand implements Task {
    @Parameters(
            paramLabel = "TOPIC",
            converter = Values.Name.class,
            description = "The topic at the source, which is --url.")
    String name = "";

    @Option(names = "--to", paramLabel = "URL", description = "The target broker. Default: WAYBILL_TO_URL.")
    Optional<String> to = Optional.empty();

    @Option(
            names = "--to-topic",
            paramLabel = "TOPIC",
            converter = Values.Name.class,
            description = "The topic's name at the target.")
    Optional<String> toTopic = Optional.empty();

    @Option(names = "--to-option", paramLabel = "NAME=VALUE", description = "As --option, for the target.")
    Map<String, String> toOptions = new LinkedHashMap<>();

    @Option(
            names = {"-f", "--follow"},
            description = "Go on until stopped, through outages too. Otherwise it ends once it has caught up.")
    boolean follow;

    @Option(
            names = {"-g", "--group"},
            paramLabel = "GROUP",
            converter = Values.Name.class,
            description = "Take this group's messages. Default: a group of its own, named after the target.")
    Optional<String> group = Optional.empty();

    @Option(
            names = "--from",
            paramLabel = "WHERE",
            description =
                    "Where a new group starts: earliest (the default), latest, a time, or how long ago such as 2h.")
    StartAt from = StartAt.earliest();

    @Option(
            names = "--idle",
            paramLabel = "DURATION",
            description = "Where the lag is unknown or never reaches 0, it has caught up once no message older than the"
                    + " move has come for this long. Default: 20s.")
    Duration idle = Duration.ofSeconds(20);

    @Override
    public void run(Session session) throws IOException {
        String url = to.or(() -> session.shell().variable("WAYBILL_TO_URL"))
                .filter(text -> !text.isBlank())
                .orElseThrow(() -> Failure.usage("No target was given. Add --to URL, or set WAYBILL_TO_URL."));
        Screen screen = session.screen();
        Skipped skipped = new Skipped(screen);
        MessageBroker source = session.connect(session.builder().observer(skipped));
        TopicDescription topic = new Inventory(source).topic(name);
        Route route = new Route(source, topic, connectTarget(session, url), toTopic.orElse(name));
        Address address = Address.of(url, toOptions);
        String reader = group.orElseGet(() -> address.groupFor(route.to()));
        List<GroupDescription> groups = source.admin().groups(name);
        Optional<GroupDescription> existing =
                groups.stream().filter(each -> each.name().equals(reader)).findAny();
        if (group.isPresent()
                && existing.filter(each -> each.state() == GroupDescription.State.RUNNING)
                        .isPresent()) {
            session.confirm("take messages away from the running instances of " + reader);
        }
        boolean keyed =
                route.prepare(address.equals(session.address()) && route.to().equals(name), screen);

        Move move = new Move(route, keyed, reader, from, skipped);
        screen.note("Moving %s from %s to %s, as the %sgroup %s."
                .formatted(
                        name,
                        source.brokerName(),
                        route.target().brokerName(),
                        existing.isEmpty() ? "new " : "",
                        reader));
        carryOut(move, screen);
        if (move.moved() == 0 && existing.isEmpty() && !groups.isEmpty() && from.equals(StartAt.earliest())) {
            screen.note("Some brokers give a new group only what is published from now on. To move what another group"
                    + " has not settled, stop it and name it with --group.");
        }
        report(screen, reader, move, skipped.count());
    }

    private MessageBroker connectTarget(Session session, String url) {
        try {
            return session.connect(session.builder(url, toOptions));
        } catch (MessagingException e) {
            throw Failure.of(e).at("The target");
        }
    }

    private void carryOut(Move move, Screen screen) {
        Supplier<String> status = () -> "Moved " + Screen.count(move.moved(), "message");
        try (move;
                Progress progress = screen.progress(status)) {
            if (follow) {
                move.follow(screen);
            } else {
                move.catchUp(idle);
            }
        } catch (InterruptedException | RuntimeException e) {
            throw Failure.of(e).advising(status.get() + ". Nothing is lost: run the same command to go on.");
        }
    }

    private void report(Screen screen, String reader, Move move, long expired) {
        OptionalLong lag = move.lag();
        screen.result(
                "Moved %s%s. The lag of %s is now %s."
                        .formatted(
                                Screen.count(move.moved(), "message"),
                                expired == 0
                                        ? ""
                                        : ", and left " + Screen.count(expired, "expired one") + " as dead letters",
                                reader,
                                Table.text(lag)),
                Row.of("topic", name)
                        .and("group", reader)
                        .and("moved", move.moved())
                        .and("expired", expired)
                        .and("lag", lag));
    }
}

package dev.waybill.cli;

import dev.waybill.Batching;
import dev.waybill.GroupDescription;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingException;
import dev.waybill.RetryPolicy;
import dev.waybill.StartAt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Subscription;
import dev.waybill.TopicDescription;
import dev.waybill.spi.Text;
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
    private static final Duration TICK = Duration.ofMillis(250);
    private static final Duration LULL = Duration.ofSeconds(1);

    /** Longer than any broker takes to give a killed move's messages to the next. */
    private static final Duration PATIENCE = Duration.ofSeconds(90);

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
        MessageBroker source = session.connect(session.builder().observer(new Skipped(screen)));
        TopicDescription topic = new Inventory(source).topic(name);
        Route route = new Route(source, topic, connectTarget(session, url), toTopic.orElse(name));
        Address address = Address.of(url, toOptions);
        String reader = group.orElseGet(() -> address.groupFor(route.to()));
        List<GroupDescription> groups = source.admin().groups(name);
        if (group.isPresent()
                && groups.stream()
                        .anyMatch(
                                each -> each.name().equals(reader) && each.state() == GroupDescription.State.RUNNING)) {
            session.confirm("take messages away from the running instances of " + reader);
        }
        boolean keyed =
                route.prepare(address.equals(session.address()) && route.to().equals(name), screen);

        Copier copier = new Copier(route.target(), Inventory.bytes(route.to(), keyed));
        Subscription subscription = source.subscribeBatch(
                Inventory.bytes(name, keyed), options(reader), new Batching(500, Duration.ofMillis(5)), copier);
        screen.note("Moving %s from %s to %s, as the %sgroup %s."
                .formatted(
                        name,
                        source.brokerName(),
                        route.target().brokerName(),
                        Inventory.names(groups).contains(reader) ? "" : "new ",
                        reader));
        Supplier<OptionalLong> lag = () -> source.admin().lag(name, reader).total();
        try (Progress progress = screen.progress(() -> "Moved " + Screen.count(copier.moved(), "message"))) {
            await(copier, lag, screen);
        } catch (InterruptedException | RuntimeException e) {
            Session.finish(subscription::close);
            throw Failure.of(e)
                    .advising("Moved %s. Nothing is lost: run the same command to go on."
                            .formatted(Screen.count(copier.moved(), "message")));
        }
        Session.finish(subscription::close);
        if (copier.moved() == 0
                && !groups.isEmpty()
                && !Inventory.names(groups).contains(reader)
                && from.equals(StartAt.earliest())) {
            screen.note(
                    "Some brokers give a new group only what is published from now on. To move what another group has"
                            + " not settled, stop it and name it with --group.");
        }
        report(screen, reader, copier.moved(), lag.get());
    }

    private MessageBroker connectTarget(Session session, String url) {
        try {
            return session.connect(session.builder(url, toOptions));
        } catch (MessagingException e) {
            throw Failure.of(e).at("The target");
        }
    }

    /** A message that the target does not take waits with its key, and is never given up on. */
    private SubscribeOptions options(String reader) {
        return SubscribeOptions.group(reader)
                .startAt(from)
                .concurrency(8)
                .retry(RetryPolicy.attempts(Integer.MAX_VALUE).backoff(Duration.ofMillis(200), Duration.ofSeconds(5)))
                .behavior(new AsStored());
    }

    private void await(Copier copier, Supplier<OptionalLong> lag, Screen screen) throws InterruptedException {
        long backlog = follow ? 0 : lag.get().orElse(0);
        copier.restartClocks(true);
        while (true) {
            Thread.sleep(TICK.toMillis());
            Optional<Failure> failure = copier.takeFailure();
            if (failure.isPresent() && (!follow || failure.get().exit() != Exit.DOWN)) {
                throw failure.get().at("The target");
            }
            failure.ifPresent(outage -> screen.warn(outage.reason() + " Trying again."));
            if (!follow && copier.isPastBacklog(LULL) && hasCaughtUp(copier, backlog, lag.get())) {
                return;
            }
        }
    }

    private boolean hasCaughtUp(Copier copier, long backlog, OptionalLong lag) {
        if (lag.isEmpty()) {
            return copier.isPastBacklog(idle);
        }
        if (lag.getAsLong() > 0 && copier.isIdle(PATIENCE)) {
            throw new Failure(
                    Exit.TIMED_OUT,
                    "The source holds %s that did not come for %s. Another instance of the group may have them."
                            .formatted(Screen.count(lag.getAsLong(), "message"), Text.of(PATIENCE)));
        }
        // Producers that go on keep the lag above 0 for ever.
        return lag.getAsLong() == 0 || (copier.moved() >= backlog && copier.isPastBacklog(idle));
    }

    private void report(Screen screen, String reader, long moved, OptionalLong lag) {
        screen.result(
                "Moved %s. The lag of %s is now %s.".formatted(Screen.count(moved, "message"), reader, Table.text(lag)),
                Row.of("topic", name).and("group", reader).and("moved", moved).and("lag", lag));
    }
}

package dev.waybill.cli;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.EncodedMessage;
import dev.waybill.Message;
import dev.waybill.MessageBroker;
import dev.waybill.Pull;
import dev.waybill.PullOptions;
import dev.waybill.StartAt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.spi.Text;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "consume",
        header = "Print a topic's messages.",
        description = {
            "Without --group it only watches, from now on, and takes nothing from anyone."
                    + " With --group it takes that group's messages, and settles each once it is written out.",
            "A terminal shows each message with its id, key and headers. A pipe or a file gets the bodies, one a line."
                    + " --json writes whole messages, which publish reads."
        },
        footer = {
            "  waybill consume orders",
            "  waybill consume orders --from earliest --timeout 5s --json > orders.jsonl",
            "  waybill consume orders --group audit --count 10"
        })
final class ConsumeCommand implements Task {
    private static final int READ_AHEAD = 100;

    @Parameters(paramLabel = "TOPIC", converter = Values.Name.class, description = "The topic.")
    String name = "";

    @Option(
            names = {"-g", "--group"},
            paramLabel = "GROUP",
            converter = Values.Name.class,
            description = "Take messages as an instance of this group.")
    Optional<String> group = Optional.empty();

    @Option(
            names = "--from",
            paramLabel = "WHERE",
            description = "Where watching or a new group starts: earliest, latest, a time, or how long ago such as 2h.")
    Optional<StartAt> from = Optional.empty();

    @Option(
            names = {"-n", "--count"},
            paramLabel = "N",
            converter = Values.Positive.class,
            description = "Stop after that many.")
    Optional<Integer> count = Optional.empty();

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "Stop once nothing has come for that long. Short of --count, that is a failure.")
    Optional<Duration> timeout = Optional.empty();

    @Override
    public void run(Session session) throws InterruptedException {
        Screen screen = session.screen();
        MessageBroker broker = session.connect(session.builder().observer(new Skipped(screen)));
        Topic<byte[]> topic =
                Inventory.bytes(name, new Inventory(broker).topic(name).keyed().orElse(false));
        group.ifPresent(
                chosen -> checkGroup(chosen, Inventory.names(broker.admin().groups(name)), screen));

        Pull<Message<byte[]>> pull = broker.pull(topic, subscribing(), pulling());
        try {
            if (group.isEmpty() && !broker.subscriptions().isEmpty()) {
                screen.note("Watching " + name + (from.isEmpty() ? " from now on." : "."));
            }
            printAll(pull, screen);
        } finally {
            Session.finish(pull::close);
        }
    }

    /** A message is settled only after it is written out. Closing hands back the rest. */
    private void printAll(Pull<Message<byte[]>> pull, Screen screen) throws InterruptedException {
        long printed = 0;
        while ((count.isEmpty() || printed < count.get()) && pull.hasNext()) {
            print(pull.next(), screen);
            if (group.isPresent()) {
                screen.awaitReader();
            }
            pull.settle();
            printed++;
        }
        if (count.isPresent() && printed < count.get()) {
            throw new Failure(
                    Exit.TIMED_OUT,
                    "Got %d of %s, and then none for %s."
                            .formatted(printed, Screen.count(count.get(), "message"), Text.of(timeout.orElseThrow())));
        }
    }

    private void checkGroup(String chosen, List<String> existing, Screen screen) {
        if (!existing.contains(chosen)) {
            screen.note("The group %s is new, and the broker will keep messages for it until it is deleted.%s"
                    .formatted(chosen, Text.suggestion(chosen, existing)));
        } else if (from.isPresent()) {
            screen.warn(
                    "The group " + chosen + " exists, so it carries on where it was. To move it, use: waybill seek");
        }
    }

    private SubscribeOptions subscribing() {
        SubscribeOptions options = group.map(SubscribeOptions::group).orElseGet(SubscribeOptions::broadcast);
        return from.map(options::startAt).orElse(options).behavior(new AsStored());
    }

    private PullOptions pulling() {
        PullOptions options = PullOptions.defaults()
                .settlingExplicitly()
                .highWaterMark(Math.min(count.orElse(READ_AHEAD), READ_AHEAD));
        return timeout.map(options::idleTimeout).orElse(options);
    }

    private static void print(Message<byte[]> message, Screen screen) {
        EncodedMessage stored = AsStored.of(message);
        if (screen.wantsJson()) {
            Row facts = Row.of("topic", message.topic()).and("time", message.time());
            message.position()
                    .ifPresent(at -> facts.and("partition", at.partition()).and("offset", at.offset()));
            screen.data(Records.write(stored, facts));
        } else if (screen.isTerminal()) {
            screen.line(Bodies.heading(message.time(), stored, message.headers()));
            screen.line("  " + Bodies.readable(stored.body()));
        } else {
            screen.data(requireNonNullElse(stored.body(), new byte[0]));
        }
    }
}

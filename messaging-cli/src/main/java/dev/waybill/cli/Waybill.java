package dev.waybill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The command line as a whole: the options that every command takes, and what becomes of failures. */
@Command(
        name = "waybill",
        header = "One operator's tool for Kafka, RabbitMQ, NATS, Redis, Pub/Sub and Service Bus.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            PublishCommand.class,
            ConsumeCommand.class,
            RequestCommand.class,
            TopicsCommand.class,
            GroupsCommand.class,
            LagCommand.class,
            HealthCommand.class,
            TopCommand.class,
            DlqCommand.class,
            SeekCommand.class,
            DeclareCommand.class,
            PlanCommand.class,
            DeleteCommand.class,
            MoveCommand.class,
            VerifyCommand.class,
            CompletionCommand.class,
            Usage.HelpCommand.class
        },
        footer = {
            "  export WAYBILL_URL=kafka://localhost:9092",
            "  waybill publish orders orders.jsonl --key-field customer",
            "  waybill dlq list",
            "  waybill move --help"
        })
final class Waybill {
    private static final int LAST = 100;

    @Option(
            names = "--url",
            paramLabel = "URL",
            scope = ScopeType.INHERIT,
            order = LAST,
            description = "The broker. Default: WAYBILL_URL.")
    Optional<String> url = Optional.empty();

    @Option(
            names = "--option",
            paramLabel = "NAME=VALUE",
            scope = ScopeType.INHERIT,
            order = LAST + 1,
            description = "An option, as in the URL's query.")
    Map<String, String> options = new LinkedHashMap<>();

    @Option(names = "--json", scope = ScopeType.INHERIT, order = LAST + 2, description = "Write JSON, for scripts.")
    boolean json;

    @Option(
            names = {"-y", "--yes"},
            scope = ScopeType.INHERIT,
            order = LAST + 3,
            description = "Do not ask before destroying anything.")
    boolean yes;

    @Option(
            names = {"-v", "--verbose"},
            scope = ScopeType.INHERIT,
            order = LAST + 4,
            description = "Show stack traces and the clients' logs.")
    boolean verbose;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            order = LAST + 5,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", order = LAST + 6, description = "Show the version.")
    boolean version;

    /** Runs a command line to its end. */
    static Exit run(Shell shell, String... args) {
        Waybill options = new Waybill();
        Screen screen = new Screen(shell, false);
        try {
            ParseResult parsed = Usage.parse(Usage.commandLine(options), args);
            screen = new Screen(shell, options.json);
            options.execute(parsed, shell, screen);
            return Exit.OK;
        } catch (Exception e) {
            Failure failure = Failure.of(e);
            options.report(failure, screen);
            return failure.exit();
        }
    }

    private void execute(ParseResult parsed, Shell shell, Screen screen) throws Exception {
        List<CommandLine> commands = parsed.asCommandLineList();
        CommandLine chosen = commands.get(commands.size() - 1);
        if (version) {
            screen.line("waybill " + version());
        } else if (commands.stream().noneMatch(CommandLine::isUsageHelpRequested)
                && chosen.getCommand() instanceof Task task) {
            shell.showLogs(screen, verbose);
            try (Session session = new Session(shell, this, screen)) {
                task.run(session);
            }
        } else {
            Usage.help(parsed, screen);
        }
    }

    private static String version() throws IOException {
        try (InputStream text = requireNonNull(Waybill.class.getResourceAsStream("version.txt"))) {
            return new String(text.readAllBytes(), UTF_8).strip();
        }
    }

    /** Whoever closed the pipe or pressed Ctrl-C knows, and needs only to hear what was left undone. */
    private void report(Failure failure, Screen screen) {
        if (failure.exit() != Exit.PIPE_CLOSED && failure.exit() != Exit.INTERRUPTED) {
            screen.note("waybill: " + failure.reason());
        }
        if (!failure.advice().isEmpty()) {
            screen.note(failure.advice());
        }
        if (verbose && failure.getCause() != null) {
            screen.trace(failure.getCause());
        }
    }
}

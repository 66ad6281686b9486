package dev.waybill.cli;

import static dev.waybill.spi.Text.quote;

import dev.waybill.StartAt;
import dev.waybill.spi.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Parsing, help, and what is said of a command line that is wrong. */
final class Usage {
    private static final int WIDTH = 100;

    private Usage() {}

    static CommandLine commandLine(Waybill options) {
        return new CommandLine(options)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setSubcommandsCaseInsensitive(true)
                .registerConverter(Duration.class, Values::duration)
                .registerConverter(Instant.class, Values::time)
                .registerConverter(StartAt.class, Values::start);
    }

    /** Picocli's exceptions quote the arguments, so none is kept as a cause. */
    static ParseResult parse(CommandLine line, String... args) {
        if (Stream.of(args).anyMatch(argument -> argument.indexOf('\uFFFD') >= 0)) {
            throw Failure.usage("An argument has characters that this locale cannot carry."
                    + " Use a UTF-8 locale, or put the data in a file.");
        }
        try {
            return line.parseArgs(args);
        } catch (ParameterException e) {
            String complaint = e instanceof UnmatchedArgumentException unmatched
                            && !unmatched.getUnmatched().isEmpty()
                    ? unexpected(e.getCommandLine(), unmatched.getUnmatched().get(0))
                    : Secrets.withoutArguments(String.valueOf(e.getMessage()), args);
            throw new Failure(Exit.USAGE, complaint, seeHelp(e.getCommandLine()), null);
        }
    }

    /** Only the first is named, because what follows an unknown option may be its secret value. */
    private static String unexpected(CommandLine command, String argument) {
        if (argument.startsWith("-") && argument.length() > 1) {
            String name = argument.startsWith("--") ? argument.split("[= ]", 2)[0] : argument.substring(0, 2);
            return "There is no option " + quote(Secrets.shown(name)) + "."
                    + Text.suggestion(
                            name, command.getCommandSpec().optionsMap().keySet());
        }
        if (Secrets.mayBeIn(argument)) {
            return "An argument is out of place. If it is the broker's URL, put --url before it and quotes around it.";
        }
        return command.getSubcommands().isEmpty()
                ? "There is an argument too many. Put quotes around a value that has spaces."
                : noSuchCommand(command, argument);
    }

    private static String noSuchCommand(CommandLine parent, String name) {
        return "There is no command " + quote(Secrets.shown(name)) + "."
                + Text.suggestion(name, parent.getSubcommands().keySet());
    }

    private static String seeHelp(CommandLine command) {
        return "See: " + command.getCommandSpec().qualifiedName() + " --help";
    }

    /** Shows the help that was asked for, or complains that a command is missing. */
    static void help(ParseResult parsed, Screen screen) {
        List<CommandLine> commands = parsed.asCommandLineList();
        CommandLine command = commands.get(commands.size() - 1);
        if (command.getCommand() instanceof HelpCommand help && !command.isUsageHelpRequested()) {
            command = commands.get(0);
            for (String name : help.names) {
                CommandLine parent = command;
                command = Optional.ofNullable(parent.getSubcommands().get(name))
                        .orElseThrow(() -> Failure.usage(noSuchCommand(parent, name)));
            }
        } else if (commands.stream().noneMatch(CommandLine::isUsageHelpRequested)) {
            String choices = String.join(", ", command.getSubcommands().keySet());
            throw new Failure(Exit.USAGE, "Name a command: " + choices + ".", seeHelp(command), null);
        }
        text(command).lines().forEach(screen::line);
    }

    private static String text(CommandLine command) {
        var usage = command.getCommandSpec()
                .usageMessage()
                .width(WIDTH)
                .longOptionsMaxWidth(30)
                .abbreviateSynopsis(true)
                .sortOptions(false)
                .synopsisHeading("%nUsage: ")
                .descriptionHeading("%n")
                .parameterListHeading("%n")
                .optionListHeading("%nOptions:%n")
                .commandListHeading("%nCommands:%n")
                .footerHeading("%nExamples:%n");
        if (command.getParent() == null) {
            Map<String, String> codes = new LinkedHashMap<>();
            Stream.of(Exit.values()).forEach(exit -> codes.put(Integer.toString(exit.code()), exit.meaning()));
            usage.exitCodeListHeading("%nExit codes:%n").exitCodeList(codes);
        }
        return command.setSeparator(" ")
                .getUsageMessage(CommandLine.Help.Ansi.OFF)
                .replaceAll("(?:\\r?\\n){3,}", "\n\n");
    }

    /** Another way to ask for help. */
    @Command(name = "help", header = "Show a command's help.", footer = "  waybill help dlq replay")
    static final class HelpCommand {
        @Parameters(paramLabel = "COMMAND", description = "The command to explain.")
        List<String> names = new ArrayList<>();
    }
}

package dev.waybill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
        name = "completion",
        header = "Print a script that completes commands and options in bash and zsh.",
        footer = "  source <(waybill completion)")
final class CompletionCommand implements Task {
    @Override
    public void run(Session session) {
        AutoComplete.bash("waybill", Usage.commandLine(new Waybill()))
                .lines()
                .forEach(line -> session.screen().data(line.getBytes(UTF_8)));
    }
}

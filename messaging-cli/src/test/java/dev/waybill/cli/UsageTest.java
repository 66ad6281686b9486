package dev.waybill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class UsageTest extends MemoryCase {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "?",
                "topics ?",
                "topics a ?",
                "consume ?",
                "publish orders ?",
                "publish orders -H ?",
                "help ?",
                "lag -g ?",
                "topics --ulr ?",
                "topics --ulr=?",
                "topics -u?",
                "consume a --count ?",
                "consume a --timeout=?",
                "lag --group --url=?",
                "seek a -g b --to ?",
                "plan --subscribe ?",
                "publish a --format ?",
                "topics --password hunter2",
                "topics -phunter2",
                "topics --url x://me:my hunter2@127.0.0.1",
                "topics --url ? --url ?",
                "topics --option ?",
                "topics --json=?"
            })
    void aMisplacedSecretIsNeverRepeated(String command) {
        for (String secret : List.of(
                "x://me:hunter2@127.0.0.1/?a=b", "me:hunter2@127.0.0.1", "Endpoint=x;Key=hunter2" + "2".repeat(200))) {
            if (!secret.startsWith("Endpoint") || !command.contains("-H")) {
                Outcome outcome = waybill(command.replace("?", secret) + " --verbose");
                assertThat(outcome.code()).isNotZero();
                assertThat(outcome.out() + outcome.err()).isNotEmpty().doesNotContain("hunter2");
            }
        }
    }

    @Test
    void logsAreScrubbed() {
        assertThat(Secrets.scrub("to nats://me:p@ss@h:1 with password=\"a b\"; SharedAccessKey=abc=;x"))
                .isEqualTo("to nats://***@h:1 with password=***; SharedAccessKey=***;x");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    pubish                               | Did you mean "publish"?
                    lag --gruop a                        | Did you mean "--group"?
                    dlq                                  | list, peek, replay, discard
                    dlq replay orders                    | --group
                    consume orders --timeout 5           | with its unit
                    consume orders --count 0             | from 1
                    dlq list --since 2030-01-31T09:00    | with its zone
                    seek orders -g billing               | --to or --position
                    publish orders --event-type placed   | --event-version
                    publish orders --id one              | --id-field
                    topics --url=                        | WAYBILL_URL
                    """)
    void aMistakeGetsItsRemedyInTwoLines(String command, String remedy) {
        String error = waybill(command).error(Exit.USAGE);
        assertThat(error).startsWith("waybill: ").contains(remedy);
        assertThat(error.lines()).hasSizeBetween(1, 2);
    }

    @Test
    void everyCommandHasHelpWithExamplesThatParse() {
        CommandLine root = Usage.commandLine(new Waybill());
        List<CommandLine> commands = Stream.of(root, root.getSubcommands().get("dlq"))
                .flatMap(parent -> parent.getSubcommands().values().stream())
                .toList();
        assertThat(commands).hasSizeGreaterThan(15);
        for (CommandLine command : commands) {
            String name = command.getCommandSpec().qualifiedName();
            String help =
                    waybill(name.substring("waybill ".length()) + " --help").ok();
            List<String> examples =
                    help.substring(help.indexOf("Examples:\n")).lines().skip(1).toList();
            assertThat(examples).isNotEmpty().allMatch(example -> example.contains(name));
            examples.forEach(example -> Usage.parse(
                    Usage.commandLine(new Waybill()),
                    TestShell.words(example.replaceAll("^.*?waybill | [|>].*|\\)$", ""))));
        }
        assertThat(waybill("help dlq replay").ok())
                .isEqualTo(waybill("dlq replay -h").ok());
        assertThat(waybill("--version").ok()).matches("waybill \\d\\S+\n");
    }
}

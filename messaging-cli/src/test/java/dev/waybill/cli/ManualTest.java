package dev.waybill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ManualTest extends MemoryCase {
    private static final String PROMPT = "$ waybill ";

    @Test
    void theDeadLetterTranscriptIsWhatTheCommandPrints() throws IOException {
        orders(40);
        Orders.fail(
                broker,
                "billing",
                40,
                n -> n == 12 ? new IOException("No such customer") : new TimeoutException("Payments"));
        String transcript = Page.named("cli.md").blocks("console").get(0);

        String printed = transcript
                .lines()
                .filter(line -> line.startsWith(PROMPT))
                .map(line -> line + "\n"
                        + shell().onTerminal()
                                .reading("y\n")
                                .run(line.substring(PROMPT.length()))
                                .ok())
                .collect(Collectors.joining("\n"))
                .replace("[y/N] ", "[y/N] y\n");

        assertThat(transcript).contains("dlq list", "dlq peek", "dlq replay", "dlq discard");
        assertThat(timeless(printed)).isEqualTo(timeless(transcript));
    }

    private static String timeless(String text) {
        return text.replaceAll("\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\dZ", "2030-01-31T09:00:00Z");
    }

    @Test
    void everyExitCodeIsListed() throws IOException {
        String page = Page.named("cli.md").text();
        assertThat(Exit.values())
                .allSatisfy(exit -> assertThat(page).contains("| %d | %s".formatted(exit.code(), exit.meaning())));
    }
}

package dev.waybill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.DeadLetter;
import dev.waybill.EncodedMessage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class DlqTest extends MemoryCase {
    @BeforeEach
    void failSome() {
        orders(30);
        Orders.fail(
                broker,
                "billing",
                30,
                n -> n < 5 ? new TimeoutException("No answer") : new IOException("No price for o-" + n));
    }

    private long letters() {
        return broker.deadLetters("orders", "billing").count().orElseThrow();
    }

    @Test
    void reasonsThatNameTheirMessagesAreCountedTogether() {
        JsonNode rows = waybill("dlq list --json").json();
        assertThat(rows.valueStream()
                        .map(row -> row.get("count") + " " + row.get("reason").asString()))
                .containsExactly(
                        "25 java.io.IOException: No price for *", "5 java.util.concurrent.TimeoutException: No answer");
    }

    @ParameterizedTest
    @CsvSource({
        "'',30",
        "--id o-1 --id o-2,2",
        "--key c-0,5",
        "--reason timeout,5",
        "--reason IOException*o-2,10",
        "--reason timeout --key c-1,1",
        "--since 1h,30",
        "--until 1h,0",
        "--since 2999-01-01T00:00:00+01:00,0"
    })
    void aDryRunChangesNothingAndCountsWhatAReplayTakes(String filter, long matches) {
        Supplier<List<EncodedMessage>> shelf = () -> broker.deadLetters("orders", "billing").peek(99).stream()
                .map(DeadLetter::encoded)
                .toList();
        List<EncodedMessage> before = shelf.get();
        for (String verb : List.of("replay", "discard")) {
            assertThat(waybill("dlq " + verb + " orders -g billing --dry-run --json " + filter)
                            .json()
                            .get("matched")
                            .asLong())
                    .isEqualTo(matches);
        }
        assertThat(shelf.get()).isEqualTo(before);

        assertThat(waybill("dlq replay orders -g billing --json " + filter)
                        .json()
                        .get("replayed")
                        .asLong())
                .isEqualTo(matches);
        assertThat(letters()).isEqualTo(30 - matches);
    }

    @Test
    void discardingNeedsAYes() {
        String discard = "dlq discard orders -g billing --reason timeout";
        assertThat(shell().reading("y\n").run(discard).error(Exit.NOT_CONFIRMED))
                .contains("5 dead letters", "--yes");
        shell().onTerminal().reading("\n").run(discard).expect(Exit.NOT_CONFIRMED);
        shell().onTerminal().run(discard).expect(Exit.NOT_CONFIRMED);
        waybill("dlq discard orders -g billing --yes --reason ''").expect(Exit.USAGE);
        assertThat(letters()).isEqualTo(30);

        shell().onTerminal().reading(" Yes\r\n").run(discard).ok();
        assertThat(letters()).isEqualTo(25);
        waybill("dlq discard orders -g billing --yes").ok();
        assertThat(letters()).isZero();
    }

    @Test
    void whatComesWhileTheQuestionIsOpenIsKept() {
        InputStream slowAnswer = new ByteArrayInputStream("y\n".getBytes(UTF_8)) {
            @Override
            public synchronized int read(byte[] into, int offset, int length) {
                Orders.publish(broker, 30, 31);
                Orders.fail(broker, "billing", 1, n -> new IOException("Late"));
                return super.read(into, offset, length);
            }
        };
        shell().onTerminal()
                .reading(slowAnswer)
                .run("dlq discard orders -g billing")
                .ok();
        assertThat(broker.deadLetters("orders", "billing").peek(9))
                .extracting(DeadLetter::id)
                .containsExactly("o-30");
    }

    @Test
    void peekingSaysHowManyMoreThereAre() {
        Outcome peeked = waybill("dlq peek orders -g billing -n 2 --json");
        assertThat(peeked.records()).hasSize(2);
        assertThat(peeked.err()).isEqualTo("Shown: 2 of 30.\n");
    }

    @Test
    void aPeekedLetterCanBePublishedAgain() {
        Outcome peeked = waybill("dlq peek orders -g billing --id o-3 --json --requeue");
        assertThat(peeked.json().get("reason").asString()).endsWith("No answer");
        shell().reading(peeked.ok()).run("publish mended").ok();

        assertThat(stored(broker, "mended", 1).get(0).id()).isEqualTo("o-3");
        assertThat(letters()).isEqualTo(30);
    }
}

package dev.waybill.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.ConfigurationException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SchemaTest extends DatabaseCase {

    @Test
    void namesTheScriptThatIsMissingAndWorksOnceItHasRun() throws Exception {
        String outboxScript = "dev/waybill/jdbc/" + db.name().toLowerCase(Locale.ROOT) + "-outbox.sql";
        String inboxScript = outboxScript.replace("outbox", "inbox");
        assertThatThrownBy(Outbox.builder(database, broker)::start)
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("waybill_outbox", outboxScript, "createTables(true)");
        assertThatThrownBy(Inbox.builder(database)::start)
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("waybill_inbox", inboxScript);

        for (String script : List.of(outboxScript, inboxScript)) {
            try (InputStream in = ClassLoader.getSystemResourceAsStream(script)) {
                for (String statement :
                        new String(in.readAllBytes(), UTF_8).strip().split(";", 0)) {
                    pool.update(statement);
                }
            }
        }
        closing(Inbox.builder(database).start());
        assertRelays(closing(Outbox.builder(database, broker).start()));
    }

    @Test
    void refusesAnotherTableOfTheSameName() throws Exception {
        pool.update("CREATE TABLE outbox (id integer)");
        assertThatThrownBy(outbox().table("outbox")::start)
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("lacks a table or a column");
    }

    @Test
    void takesNamesAsPeopleTypeThem() throws Exception {
        pool.update("CREATE SCHEMA Shop");
        for (String name : List.of(" Shop.My_Box ", "order", "Shop.select", "n".repeat(56))) {
            assertRelays(closing(outbox().table(name).start()));
        }
        closing(Inbox.builder(database).table("Shop.Seen").createTables(true).start());
        assertThat(pool.number("SELECT COUNT(*) FROM Shop.My_Box_aside")).isZero();
        assertThat(pool.number("SELECT COUNT(*) FROM Shop.Seen")).isZero();
    }

    @Test
    void refusesBadSettings() {
        for (String name : List.of("", "a b", "a;DROP TABLE b", "\"a\"", "a`", "a'", "a.b.c", "é", "n".repeat(57))) {
            assertThatThrownBy(() -> outbox().table(name)).isInstanceOf(ConfigurationException.class);
            assertThatThrownBy(() -> Inbox.builder(database).table(name)).hasMessageContaining("table name");
        }
        assertThatThrownBy(() -> outbox().pollInterval(Duration.ZERO)).hasMessageContaining("pollInterval");
        assertThatThrownBy(() -> outbox().takeoverAfter(Duration.ofMillis(5))).hasMessageContaining("from 1 s");
        assertThatThrownBy(() -> Inbox.builder(database).retention(Duration.ofDays(-1)))
                .hasMessageContaining("retention");
    }

    @Test
    void instancesThatStartTogetherAllFindTheirTables() throws Exception {
        Executor threads = task -> new Thread(task).start();
        List<CompletableFuture<Outbox>> starts = Stream.generate(
                        () -> CompletableFuture.supplyAsync(outbox()::start, threads))
                .limit(6)
                .toList();
        for (CompletableFuture<Outbox> start : starts) {
            assertRelays(closing(start.get()));
        }
    }

    private void assertRelays(Outbox outbox) throws Exception {
        String message = "a-" + wire.stored().size();
        commit(outbox, message);
        awaitEmpty(outbox);
        assertThat(wire.stored()).endsWith(message);
    }
}

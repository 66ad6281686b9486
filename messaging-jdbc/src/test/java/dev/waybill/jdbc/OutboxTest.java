package dev.waybill.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.Compression;
import dev.waybill.ConfigurationException;
import dev.waybill.EncodedMessage;
import dev.waybill.Header;
import dev.waybill.InvalidMessageException;
import dev.waybill.Message;
import dev.waybill.MessagingException;
import dev.waybill.PublishOptions;
import dev.waybill.Topic;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class OutboxTest extends DatabaseCase {

    @Test
    void sendsWhatCommitsAndNothingElse() throws Exception {
        Outbox outbox = relaying();
        IOException failure = new IOException("no");
        assertThatThrownBy(() -> database.inTransaction(connection -> {
                    outbox.publish(ORDERS, "a-rolled back");
                    throw failure;
                }))
                .isSameAs(failure);
        commit(outbox, "a-1", "a-2");
        awaitEmpty(outbox);
        assertThat(wire.stored()).containsExactly("a-1", "a-2");
        assertThat(outbox.health().problems()).isEmpty();
    }

    @Test
    void deliversTheIdAndHeadersThatWereFixedOnPublishing() throws Exception {
        CompletableFuture<Message<String>> received = new CompletableFuture<>();
        broker.subscribe(ORDERS, "billing", received::complete);
        Outbox outbox = relaying();
        String trace = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
        String id;
        try (Connection connection = pool.begin()) {
            id = outbox.publish(
                    connection,
                    ORDERS,
                    "käse-1",
                    PublishOptions.defaults().header("traceparent", trace).header("note", "a&b=\0😀'; --"));
            connection.commit();
        }
        Message<String> message = received.get();
        assertThat(message.id()).isEqualTo(id);
        assertThat(message.key()).contains("käse");
        assertThat(message.headers()).containsEntry("traceparent", trace).containsEntry("note", "a&b=\0😀'; --");
    }

    @Test
    void keepsADelayAndAnExpiry() throws Exception {
        CompletableFuture<Instant> handled = new CompletableFuture<>();
        broker.subscribe(ORDERS, "billing", message -> handled.complete(Instant.now()));
        Outbox outbox = relaying();
        Instant due = Instant.now().plusMillis(300).truncatedTo(ChronoUnit.MILLIS);
        database.inTransaction(connection -> {
            outbox.publish(
                    ORDERS,
                    "a-expired",
                    PublishOptions.defaults().expiresAt(Instant.now().minusSeconds(1)));
            outbox.publish(ORDERS, "a-delayed", PublishOptions.defaults().deliverAt(due));
        });
        assertThat(handled.get()).isAfterOrEqualTo(due);
    }

    @Test
    void catchesACommitOfTheCallersOwnThatComesLate() throws Exception {
        Valve valve = new Valve();
        Outbox outbox = closing(Outbox.builder(Database.over(valve.before(pool)), broker)
                .createTables(true)
                .pollInterval(NEVER)
                .start());
        try (Connection connection = pool.begin()) {
            outbox.publish(connection, ORDERS, "a-1");
            await().until(() -> valve.count("SELECT id, size_bytes") >= 5);
            assertThat(wire.stored()).isEmpty();
            connection.commit();
        }
        await().until(() -> wire.stored().equals(List.of("a-1")));
    }

    @Test
    void findsTheRowsOfAnInstanceWithNoRelayByPolling() throws Exception {
        Outbox relay = closing(outbox().pollInterval(Duration.ofMillis(20)).start());
        commit(relay, "a-1");
        awaitEmpty(relay);
        commit(writing(), "a-2");
        await().until(() -> wire.stored().equals(List.of("a-1", "a-2")));
    }

    @Test
    void refusesToPublishOutsideATransaction() throws Exception {
        Outbox outbox = writing();
        try (Connection connection = pool.getConnection()) {
            assertThatThrownBy(() -> outbox.publish(connection, ORDERS, "a-1"))
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContaining("setAutoCommit(false)");
        }
        assertThatThrownBy(() -> outbox.publish(ORDERS, "a-1"))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("inTransaction");
        assertThat(outbox.countWaiting()).isZero();
    }

    @Test
    void validatesBeforeWritingAndReportsAFailedWrite() throws Exception {
        Outbox outbox = writing();
        assertThatThrownBy(() -> commit(outbox, "a-1", "-no key")).isInstanceOf(InvalidMessageException.class);
        assertThat(outbox.countWaiting()).isZero();
        pool.update("DROP TABLE waybill_outbox");
        assertThatThrownBy(() -> commit(outbox, "a-1"))
                .isInstanceOf(MessagingException.class)
                .hasMessageContaining("waybill_outbox")
                .hasCauseInstanceOf(SQLException.class);
    }

    @Test
    void storesRowsInTheDocumentedFormat() throws Exception {
        Outbox outbox = writing();
        Topic<?> topic = Topic.bytes("orders")
                .keyed()
                .partitions(3)
                .allowingNoSubscribers()
                .compression(Compression.ZSTD);
        List<Header> headers = List.of(Header.of("ce_id", "o 1/é"), new Header("flag", null), Header.of("flag", "a&b"));
        database.inTransaction(connection -> {
            outbox.forward(new EncodedMessage(topic, "o 1/é", new byte[] {0, -1}, "{}".getBytes(UTF_8), headers));
            outbox.forward(new EncodedMessage(Topic.bytes("log"), "2", null, null, List.of()));
        });
        assertThat(pool.query(
                        "SELECT * FROM waybill_outbox ORDER BY id",
                        row -> Arrays.asList(
                                row.getString("topic"),
                                row.getString("topic_settings"),
                                row.getString("message_id"),
                                hex(row.getBytes("message_key")),
                                row.getString("headers"),
                                hex(row.getBytes("body")),
                                row.getString("size_bytes"))))
                .containsExactly(
                        List.of(
                                "orders",
                                "partitions=3&keyed&allowsNoSubscribers&compression=ZSTD",
                                "o+1%2F%C3%A9",
                                "00ff",
                                "ce_id=o%201/%C3%A9&flag&flag=a%26b",
                                "7b7d",
                                "38"),
                        Arrays.asList("log", "partitions=8", "2", null, "", null, "0"));
    }

    @Test
    void readsBackAnyMessageAsItWasWritten() throws Exception {
        Outbox outbox = writing();
        List<EncodedMessage> written = RandomMessages.of(1, 200);
        database.inTransaction(connection -> written.forEach(outbox::forward));
        List<EncodedMessage> read =
                pool.query("SELECT id, " + RowFormat.COLUMNS + " FROM waybill_outbox ORDER BY id", results -> {
                    RowFormat.Row row = RowFormat.Row.read(results);
                    return row.message(row.descriptor());
                });
        assertThat(read).isEqualTo(written);
        assertThat(read.stream().map(EncodedMessage::topic))
                .isEqualTo(written.stream().map(EncodedMessage::topic).toList());
    }

    @Test
    void sendsWhatIsCommittedOnClosingAndKeepsWhatComesLater() throws Exception {
        Outbox writer = writing();
        Outbox outbox = relaying();
        commit(writer, "a-1");
        outbox.close();
        outbox.close();
        assertThat(wire.stored()).containsExactly("a-1");
        assertThat(outbox.health().problems()).singleElement().asString().contains("has stopped");

        commit(outbox, "a-2");
        assertThat(outbox.countWaiting()).isOne();
        awaitEmpty(relaying());
        assertThat(wire.stored()).containsExactly("a-1", "a-2");
    }

    @Test
    void closingGivesUpOnABrokerThatHangsAndLosesNothing() throws Exception {
        commit(writing(), "a-1", "a-2");
        CompletableFuture<Void> sending = new CompletableFuture<>();
        CompletableFuture<Void> answer = new CompletableFuture<>();
        wire.afterStoring = body -> {
            if (sending.complete(null)) {
                answer.join();
            }
        };
        Outbox hanging = outbox().takeoverAfter(Duration.ofSeconds(1)).start();
        closing(() -> answer.complete(null));
        sending.get();
        hanging.close();
        awaitEmpty(closing(outbox().pollInterval(Duration.ofMillis(20)).start()));
        assertThat(wire.stored()).containsExactly("a-1", "a-1", "a-2");
    }

    @Test
    void stopsWhenItsBrokerClosesAndKeepsTheRows() throws Exception {
        Outbox outbox = relaying();
        EncodedMessage message = broker.encode(ORDERS, "a-1");
        broker.close();
        database.inTransaction(connection -> outbox.forward(message));
        await().untilAsserted(() -> assertThat(outbox.health().problems())
                .singleElement()
                .asString()
                .contains("has stopped"));
        assertThat(outbox.countWaiting()).isOne();
    }

    private static String hex(byte[] bytes) {
        return bytes == null ? null : HexFormat.of().formatHex(bytes);
    }
}

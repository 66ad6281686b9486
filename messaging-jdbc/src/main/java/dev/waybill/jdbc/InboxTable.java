package dev.waybill.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.Message;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HexFormat;

/** The statements on an inbox. None of them commits. */
final class InboxTable {
    static final int PURGE_ROWS = 1_000;
    private static final int COLUMN_WIDTH = 255;

    private final String insert;
    private final String select;
    private final String purge;

    InboxTable(Dialect dialect, TableName name) {
        String table = dialect.identifier(name);
        insert = dialect.insertIfAbsent(table, "(group_name, topic, message_id) VALUES (?, ?, ?)");
        select = "SELECT 1 FROM " + table + " WHERE group_name = ? AND topic = ? AND message_id = ?";
        purge = dialect.deleteOld(table, PURGE_ROWS);
    }

    /** Returns false if the message is recorded already. */
    boolean add(Connection connection, Message<?> message) throws SQLException {
        return Sql.update(connection, insert, key(message)) > 0;
    }

    boolean has(Connection connection, Message<?> message) throws SQLException {
        return !Sql.query(connection, select, row -> true, key(message)).isEmpty();
    }

    /** Deletes up to {@link #PURGE_ROWS} rows that are older than that, and returns how many. */
    int purge(Connection connection, Duration age) throws SQLException {
        return Sql.update(connection, purge, age.toMillis());
    }

    private static Object[] key(Message<?> message) {
        return new Object[] {message.group().orElseThrow(), fit(message.topic()), fit(message.id())};
    }

    /** Cutting a long id short would take two messages for one. No encoded id starts as a digest does. */
    private static String fit(String id) {
        String encoded = RowFormat.id(id);
        try {
            return encoded.length() <= COLUMN_WIDTH
                    ? encoded
                    : "sha256:"
                            + HexFormat.of()
                                    .formatHex(
                                            MessageDigest.getInstance("SHA-256").digest(id.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every Java platform has SHA-256.", e);
        }
    }
}

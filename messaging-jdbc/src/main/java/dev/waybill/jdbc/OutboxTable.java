package dev.waybill.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.waybill.EncodedMessage;
import dev.waybill.jdbc.RowFormat.Row;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The statements on an outbox and its set-aside rows. None of them commits. */
final class OutboxTable {
    private final Dialect dialect;
    private final TableName name;
    private final String waiting;
    private final String aside;
    private final String insert;

    /** A row that is waiting. */
    record Entry(long id, int bytes) {}

    OutboxTable(Dialect dialect, TableName name) {
        this.dialect = dialect;
        this.name = name;
        this.waiting = dialect.identifier(name);
        this.aside = dialect.identifier(name.plus(Schema.ASIDE));
        this.insert = "INSERT INTO " + waiting + " (" + RowFormat.COLUMNS + ") VALUES (?, ?, ?, ?, ?, ?, ?)";
    }

    Dialect dialect() {
        return dialect;
    }

    TableName name() {
        return name;
    }

    void add(Connection connection, EncodedMessage message) throws SQLException {
        Sql.update(connection, insert, RowFormat.values(message));
    }

    /** The oldest rows outside some lanes, as one snapshot sees them. */
    List<Entry> oldest(Connection connection, List<Lane> except, int limit) throws SQLException {
        StringBuilder sql =
                new StringBuilder("SELECT id, size_bytes FROM " + dialect.byPrimaryKey(waiting) + " WHERE 1 = 1");
        List<Object> parameters = new ArrayList<>();
        for (Lane lane : except) {
            ByteBuffer key = lane.key();
            parameters.add(lane.topic());
            if (key == null) {
                sql.append(" AND topic <> ?");
            } else {
                sql.append(" AND (topic <> ? OR message_key IS NULL OR message_key <> ?)");
                byte[] bytes = new byte[key.remaining()];
                key.duplicate().get(bytes);
                parameters.add(bytes);
            }
        }
        return Sql.query(
                connection,
                sql + " ORDER BY id LIMIT " + limit,
                row -> new Entry(row.getLong(1), row.getInt(2)),
                parameters.toArray());
    }

    /** Those of the rows that are still there, in order. */
    List<Row> read(Connection connection, List<Long> ids) throws SQLException {
        List<Row> rows = Sql.query(
                connection,
                "SELECT id, " + RowFormat.COLUMNS + " FROM " + dialect.withIds(waiting),
                Row::read,
                list(ids));
        rows.sort(Comparator.comparingLong(Row::id)); // MariaDB would sort the bodies on disk.
        return rows;
    }

    void delete(Connection connection, List<Long> ids) throws SQLException {
        if (!ids.isEmpty()) {
            Sql.update(connection, dialect.deleteWithIds(waiting), list(ids));
        }
    }

    void setAside(Connection connection, long id, String reason) throws SQLException {
        Sql.update(
                connection,
                "INSERT INTO %1$s (%3$s, reason) SELECT %3$s, ? FROM %2$s WHERE id = ?"
                        .formatted(aside, waiting, RowFormat.COLUMNS),
                reason,
                id);
        delete(connection, List.of(id));
    }

    /** Moves a range of the set-aside rows to the back of the outbox, in order, and returns how many there were. */
    long requeue(Connection connection, long first, long last) throws SQLException {
        List<Long> ids = Sql.query(
                connection,
                "SELECT id FROM " + aside + " WHERE id BETWEEN ? AND ? ORDER BY id FOR UPDATE",
                row -> row.getLong(1),
                first,
                last);
        String copy = "INSERT INTO %1$s (%3$s) SELECT %3$s FROM %2$s WHERE id = ?"
                .formatted(waiting, aside, RowFormat.COLUMNS);
        for (long id : ids) {
            Sql.update(connection, copy, id);
            Sql.update(connection, "DELETE FROM " + aside + " WHERE id = ?", id);
        }
        return ids.size();
    }

    List<SetAside> listSetAside(Connection connection, int limit) throws SQLException {
        return Sql.query(
                connection,
                "SELECT id, topic, message_id, message_key, reason, %s FROM %s ORDER BY id LIMIT ?"
                        .formatted(dialect.epochMillis("set_aside_at"), aside),
                row -> new SetAside(
                        row.getLong(1),
                        row.getString(2),
                        row.getString(3),
                        Optional.ofNullable(row.getBytes(4)).map(key -> new String(key, UTF_8)),
                        row.getString(5),
                        Instant.ofEpochMilli(row.getLong(6))),
                limit);
    }

    long countWaiting(Connection connection) throws SQLException {
        return count(connection, waiting);
    }

    long countSetAside(Connection connection) throws SQLException {
        return count(connection, aside);
    }

    private static String list(List<Long> ids) {
        return ids.stream().map(String::valueOf).collect(joining(","));
    }

    private static long count(Connection connection, String table) throws SQLException {
        return Sql.query(connection, "SELECT COUNT(*) FROM " + table, row -> row.getLong(1))
                .get(0);
    }
}

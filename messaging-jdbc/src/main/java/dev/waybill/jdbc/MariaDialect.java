package dev.waybill.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

/** MariaDB. Its locks and timeouts belong to the session, so they are undone before a connection goes back. */
final class MariaDialect implements Dialect {

    @Override
    public String scriptPrefix() {
        return "mariadb";
    }

    @Override
    public String identifier(String name) {
        return '`' + name + '`';
    }

    @Override
    public boolean isMissing(SQLException failure) {
        return "42S02".equals(failure.getSQLState()) || "42S22".equals(failure.getSQLState());
    }

    @Override
    public boolean lock(Connection connection, TableName outbox, Duration silence) throws SQLException {
        long seconds = silence.plusMillis(999).toSeconds();
        Sql.execute(connection, """
                SET @waybill_wait = @@wait_timeout, @waybill_write = @@net_write_timeout,
                    SESSION wait_timeout = %1$s, SESSION net_write_timeout = %1$s""".formatted(seconds));
        return Sql.query(connection, "SELECT GET_LOCK(" + lockName(outbox) + ", 0)", row -> row.getInt(1) == 1)
                .get(0);
    }

    @Override
    public void unlock(Connection connection, TableName outbox) throws SQLException {
        Sql.execute(connection, """
                SET @waybill_released = RELEASE_LOCK(%s),
                    SESSION wait_timeout = @waybill_wait, SESSION net_write_timeout = @waybill_write""".formatted(lockName(outbox)));
    }

    /** Names are shared by the whole server, and short. */
    private static String lockName(TableName outbox) {
        String schema = outbox.schema() == null ? "DATABASE()" : "'" + outbox.schema() + "'";
        return "CONCAT('waybill.', MD5(CONCAT(" + schema + ", '." + outbox.name() + "')))";
    }

    @Override
    public String byPrimaryKey(String table) {
        return table + " FORCE INDEX (PRIMARY)";
    }

    // A plain IN list that covers most of the table becomes a scan despite the hint, and a delete that scans waits for
    // every uncommitted row.
    @Override
    public String withIds(String table) {
        return "JSON_TABLE(CONCAT('[', ?, ']'), '$[*]' COLUMNS (wanted bigint PATH '$')) AS `wanted ids` STRAIGHT_JOIN "
                + byPrimaryKey(table) + " ON id = wanted";
    }

    @Override
    public String deleteWithIds(String table) {
        return "DELETE " + table + " FROM " + withIds(table);
    }

    @Override
    public String insertIfAbsent(String table, String columnsAndValues) {
        return "INSERT IGNORE INTO " + table + " " + columnsAndValues;
    }

    @Override
    public String deleteOld(String inbox, int limit) {
        return """
                DELETE FROM %s WHERE handled_at < UTC_TIMESTAMP(3) - INTERVAL ? * 1000 MICROSECOND
                ORDER BY handled_at LIMIT %s""".formatted(inbox, limit);
    }

    @Override
    public String epochMillis(String column) {
        return "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', " + column + ") DIV 1000";
    }
}

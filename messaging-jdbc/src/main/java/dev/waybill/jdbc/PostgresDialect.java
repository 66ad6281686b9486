package dev.waybill.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Locale;

/** PostgreSQL. Nothing here outlasts its transaction. */
final class PostgresDialect implements Dialect {
    /** "WAYB", which sets these advisory locks apart from the application's. */
    private static final int LOCK_CLASS = 0x57415942;

    // An outbox goes from empty to huge faster than its statistics and cached plans follow, so scans of the whole table
    // are ruled out. The cost that this adds to a plan must not set off the JIT compiler.
    private static final String LOCK = """
            SELECT pg_try_advisory_xact_lock(%s, CAST(CAST(CAST(? AS regclass) AS oid) AS integer)),
                set_config('idle_in_transaction_session_timeout', ?, true), set_config('tcp_user_timeout', ?, true),
                set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
                set_config('jit', 'off', true)""".formatted(LOCK_CLASS);

    @Override
    public String scriptPrefix() {
        return "postgresql";
    }

    @Override
    public String identifier(String name) {
        return '"' + name.toLowerCase(Locale.ROOT) + '"';
    }

    @Override
    public boolean isMissing(SQLException failure) {
        return "42P01".equals(failure.getSQLState()) || "42703".equals(failure.getSQLState());
    }

    @Override
    public boolean lock(Connection connection, TableName outbox, Duration silence) throws SQLException {
        String millis = Long.toString(silence.toMillis());
        return Sql.query(connection, LOCK, row -> row.getBoolean(1), identifier(outbox), millis, millis)
                .get(0);
    }

    @Override
    public void unlock(Connection connection, TableName outbox) {
        // The transaction's end has done it.
    }

    @Override
    public String byPrimaryKey(String table) {
        return table;
    }

    @Override
    public String withIds(String table) {
        return table + " WHERE id = ANY (CAST(string_to_array(?, ',') AS bigint[]))";
    }

    @Override
    public String deleteWithIds(String table) {
        return "DELETE FROM " + withIds(table);
    }

    @Override
    public String insertIfAbsent(String table, String columnsAndValues) {
        return "INSERT INTO " + table + " " + columnsAndValues + " ON CONFLICT DO NOTHING";
    }

    @Override
    public String deleteOld(String inbox, int limit) {
        return """
                DELETE FROM %1$s WHERE ctid = ANY (ARRAY(
                    SELECT ctid FROM %1$s WHERE handled_at < CURRENT_TIMESTAMP - ? * INTERVAL '1 millisecond'
                    ORDER BY handled_at LIMIT %2$s FOR UPDATE SKIP LOCKED))""".formatted(inbox, limit);
    }

    @Override
    public String epochMillis(String column) {
        return "CAST(EXTRACT(EPOCH FROM " + column + ") * 1000 AS bigint)";
    }
}

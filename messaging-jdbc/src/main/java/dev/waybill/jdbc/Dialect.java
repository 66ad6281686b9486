package dev.waybill.jdbc;

import static dev.waybill.spi.Text.quote;

import dev.waybill.ConfigurationException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Locale;

/** The SQL that differs between databases. A {@code table} that is given as text is quoted already. */
sealed interface Dialect permits PostgresDialect, MariaDialect {

    static Dialect of(Connection connection) throws SQLException {
        DatabaseMetaData about = connection.getMetaData();
        String product = about.getDatabaseProductName() + " " + about.getDatabaseProductVersion();
        String folded = product.toLowerCase(Locale.ROOT);
        if (folded.startsWith("postgresql")) {
            return new PostgresDialect();
        }
        if (folded.contains("mariadb")) {
            return new MariaDialect();
        }
        throw new ConfigurationException(
                "The outbox and the inbox need PostgreSQL or MariaDB, but the database is " + quote(product) + ".");
    }

    /** What the names of its schema scripts start with. */
    String scriptPrefix();

    /** A name that means what it would mean unquoted, and may also be a reserved word. */
    String identifier(String name);

    default String identifier(TableName table) {
        String schema = table.schema();
        return (schema == null ? "" : identifier(schema) + ".") + identifier(table.name());
    }

    /** Whether a statement failed for want of a table or a column. */
    boolean isMissing(SQLException failure);

    /**
     * Tries for the lock that lets one relay at a time work on an outbox, without waiting. The server ends the session,
     * and with it the lock, once the client has been silent for that long.
     */
    boolean lock(Connection connection, TableName outbox, Duration silence) throws SQLException;

    /** Undoes a {@link #lock}, whatever it returned, after the transaction has ended. */
    void unlock(Connection connection, TableName outbox) throws SQLException;

    /** The table as it follows FROM, so that it is read through its primary key whatever the statistics say. */
    String byPrimaryKey(String table);

    /**
     * What follows FROM to find the rows whose ids are listed, with commas, in the parameter. No other row is touched.
     */
    String withIds(String table);

    /** Deletes the rows {@link #withIds}. */
    String deleteWithIds(String table);

    /** Inserts a row, unless its key is taken. It waits for a transaction that has inserted that key. */
    String insertIfAbsent(String table, String columnsAndValues);

    /** Deletes that many of an inbox's rows at most. The parameter is their least age, in milliseconds. */
    String deleteOld(String inbox, int limit);

    /** A column of times as milliseconds since the epoch. */
    String epochMillis(String column);
}

package dev.waybill.jdbc;

import dev.waybill.ConfigurationException;
import dev.waybill.MessagingException;
import dev.waybill.spi.Text;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs statements. A null parameter stands for no bytes, since only the binary columns may be null. */
final class Sql {
    private static final int LONGEST_REASON = 500;

    private Sql() {}

    interface Step<A, T> {
        T apply(A argument) throws SQLException;
    }

    /** Runs a statement that is not worth the driver's remembering. */
    static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    static int update(Connection connection, String sql, @Nullable Object... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, parameters);
            return statement.executeUpdate();
        }
    }

    static <T> List<T> query(Connection connection, String sql, Step<ResultSet, T> reader, Object... parameters)
            throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, parameters);
            try (ResultSet results = statement.executeQuery()) {
                List<T> rows = new ArrayList<>();
                while (results.next()) {
                    rows.add(reader.apply(results));
                }
                return rows;
            }
        }
    }

    /** Refuses a connection on which each statement would commit by itself. */
    static void requireTransaction(Connection connection, String consequence) throws SQLException {
        if (connection.getAutoCommit()) {
            throw new ConfigurationException("The connection is in auto-commit mode, so " + consequence
                    + ". Begin a transaction first, with setAutoCommit(false).");
        }
    }

    /** A failure to do something, which follows "Could not". */
    static MessagingException failure(String action, SQLException cause) {
        return new MessagingException("Could not " + action + ": " + reason(cause), cause);
    }

    /** A failure's message, fit for a log and for a column. */
    static String reason(Throwable failure) {
        String message = failure.getMessage();
        return Text.printable(Text.shorten(message == null ? failure.toString() : message, LONGEST_REASON));
    }

    private static void bind(PreparedStatement statement, @Nullable Object[] parameters) throws SQLException {
        for (int i = 0; i < parameters.length; i++) {
            if (parameters[i] == null) {
                statement.setBytes(i + 1, null);
            } else {
                statement.setObject(i + 1, parameters[i]);
            }
        }
    }
}

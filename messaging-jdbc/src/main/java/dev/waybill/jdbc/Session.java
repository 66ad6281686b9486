package dev.waybill.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/** One transaction on a borrowed connection, which goes back to its pool as it came. */
final class Session implements AutoCloseable {
    private final Connection connection;
    private final boolean autoCommit;
    private boolean committed;

    private Session(Connection connection) throws SQLException {
        this.connection = connection;
        this.autoCommit = connection.getAutoCommit();
        connection.setAutoCommit(false);
    }

    static Session begin(DataSource dataSource) throws SQLException {
        Connection connection = dataSource.getConnection();
        try {
            return new Session(connection);
        } catch (SQLException | RuntimeException e) {
            try (connection) {
                throw e;
            }
        }
    }

    /** Runs and commits a transaction of Waybill's own. */
    static <T> T call(DataSource dataSource, Sql.Step<Connection, T> work) throws SQLException {
        try (Session session = begin(dataSource)) {
            session.readCommitted();
            T result = work.apply(session.connection);
            session.commit();
            return result;
        }
    }

    Connection connection() {
        return connection;
    }

    /** Has each statement see all that is committed, and lock no gap that a writer would insert into. Call it first. */
    void readCommitted() throws SQLException {
        Sql.execute(connection, "SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
    }

    void commit() throws SQLException {
        connection.commit();
        committed = true;
    }

    /** Rolls back, unless the transaction has committed. */
    @Override
    public void close() throws SQLException {
        try (connection) {
            if (!committed) {
                connection.rollback();
            }
            connection.setAutoCommit(autoCommit); // Never after a failed rollback, since it would commit.
        }
    }
}
